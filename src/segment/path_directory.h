#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "segment/block_file.h"
#include "segment/encoding/byte_io.h"
#include "segment/encoding/row_set.h"
#include "segment/format.h"

// The sorted list of a chunk's materialized paths, in groups under an index that is searched in
// place. Finding a path reads one group.
namespace thetis {

// The rows that have a value, and their values: an ordinary column's chunk, or one path's.
struct Run {
  uint32_t count = 0;
  Extent rows;    // A RowSet.
  Extent values;  // A page list.
};

// What a directory has at one path.
struct RunsAtPath {
  std::optional<Run> run;
  bool has_runs_below = false;
};

class PathDirectoryWriter {
 public:
  // Paths come in order, and their runs follow one another in the two sections. `rows_offset` is
  // in its section.
  void Add(std::string_view path, size_t count, size_t rows_offset, size_t values_bytes);
  // Appends the directory and its index to the stripe.
  void Finish(Chunk& chunk, Bytes& stripe);

 private:
  Bytes groups_;
  Bytes index_entries_;
  Buffer<uint64_t> index_entry_offsets_;
  std::string_view previous_;
  size_t path_count_ = 0;
  uint64_t values_offset_ = 0;
};

// What is in memory of a chunk's directory.
struct KeptDirectory {
  std::string_view index;
  // All the groups, followed by kBufferPadding, or none.
  std::string_view groups;
};

// Walks the paths that start with a prefix, in order.
class PathDirectoryCursor {
 public:
  // The arguments outlive the cursor, and it alone uses `reader`.
  PathDirectoryCursor(BlockReader& reader, const Chunk& chunk, KeptDirectory kept,
                      size_t stripe_rows, std::string_view prefix);

  bool Next();

  std::string_view path() const { return path_.bytes(); }
  const Run& run() const { return run_; }

 private:
  ByteReader IndexEntry(size_t group) const;
  bool OpenNextGroup();
  void ReadEntry();

  BlockReader& reader_;
  const Chunk& chunk_;
  KeptDirectory kept_;
  size_t stripe_rows_;
  std::string_view prefix_;
  size_t group_count_ = 0;
  size_t next_group_ = 0;
  bool matched_ = false;

  ByteReader group_{{}};
  Bytes path_;
  Run run_;
  uint64_t rows_offset_ = 0;
  uint64_t values_offset_ = 0;
};

}  // namespace thetis
