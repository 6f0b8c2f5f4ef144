#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "base/memory_budget.h"
#include "segment/block_file.h"
#include "segment/format.h"
#include "segment/path_directory.h"

namespace thetis {

// The leaf filter of a document map, if it is in memory.
struct KeptFilter {
  const Chunk* chunk = nullptr;
  std::string_view bytes;
};

// What stays in memory of the structures that find a path in the VARIANT chunks of one segment. A
// query looks in every stripe, so what this saves is saved many times. Little is kept until a chunk
// has proved to be in use. Chunks are known by their addresses, and results last as long as this
// does. Thread-safe.
class KeptIndexes {
 public:
  // Hash tables and filters can be large, so they are kept only if there is a `budget` with room.
  KeptIndexes(const BlockFile& file, MemoryBudget* budget);
  ~KeptIndexes();

  KeptDirectory Directory(const Chunk& chunk, uint64_t& bytes_read);
  // `path` is not the root. Without `wants_below`, the result may wrongly deny runs below it.
  RunsAtPath FindRuns(const Chunk& chunk, size_t stripe_rows, std::string_view path,
                      bool wants_below, uint64_t& bytes_read);
  // The chunk's own, and that of the chunk whose filter was asked for next the last time.
  std::pair<KeptFilter, KeptFilter> MapFilters(const Chunk& chunk, uint64_t& bytes_read);

  size_t memory_bytes() const { return memory_bytes_; }

 private:
  struct Kept;
  struct State;

  KeptDirectory UseDirectory(Kept& kept, const Chunk& chunk, BlockReader& reader);
  bool Admit(size_t bytes);

  const BlockFile& file_;
  std::atomic<size_t> memory_bytes_ = 0;
  std::unique_ptr<State> state_;
};

}  // namespace thetis
