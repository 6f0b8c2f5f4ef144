#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/buffer.h"
#include "segment/format.h"
#include "segment/path_directory.h"

namespace thetis {

// A path directory as a hash table, which answers most lookups in a tenth of the time.
class RunTable {
 public:
  // `directory` walks all the paths of `chunk`, which outlives the table.
  RunTable(PathDirectoryCursor& directory, const Chunk& chunk, size_t stripe_rows);

  // Nothing if the directory itself must be asked, as it must when there are runs below the path.
  std::optional<RunsAtPath> Find(std::string_view path) const;

  size_t memory_bytes() const;

 private:
  const Chunk& chunk_;
  size_t stripe_rows_;
  // From the hash of each path that has a run, or has one below it, to its place in records_.
  absl::flat_hash_map<uint32_t, uint32_t> places_;
  Bytes records_;
};

}  // namespace thetis
