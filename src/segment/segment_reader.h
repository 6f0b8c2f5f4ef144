#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/file_store.h"
#include "segment/block_file.h"
#include "segment/format.h"
#include "segment/kept_indexes.h"
#include "segment/key_index.h"

namespace thetis {

// The metadata of one segment, each part read when first asked for and then kept, so results last
// as long as the reader. Threads may share it. StripeCursor reads the rows.
//
// Nothing is decoded before its checksum passes, so a damaged file gives kCorruption and never
// wrong rows.
class SegmentReader {
 public:
  // Reads only the footer. Fails with kUnsupportedFormat if a newer Thetis wrote it.
  // `index_budget` is for KeptIndexes, and outlives the reader.
  SegmentReader(std::unique_ptr<ReadableFile> file, uint64_t segment_id,
                MemoryBudget* index_budget = nullptr);

  const BlockFile& file() const { return file_; }
  uint64_t row_count() const { return footer_.row_count; }
  // What the kept metadata takes.
  size_t memory_bytes() const;

  std::span<const StripeInfo> stripes() const;
  // For each stripe.
  std::span<const KeyIndex> key_indexes() const;
  // False for a column that the table has gained, or widened, since.
  bool HasColumn(uint32_t column_id) const;
  // Whether it has each of the schema's columns and no other.
  bool StoresExactly(const SegmentSchema& schema) const;
  // Offsets are in the file. `type` is the column's own, which must be the one stored.
  const Chunk& chunk(uint32_t column_id, const Type& type, size_t stripe) const;
  KeptIndexes& kept_indexes() const { return kept_indexes_; }
  // For a schema that has key filters.
  std::string_view key_filter(const SegmentSchema& schema, size_t stripe) const;

  // Reads a stripe without decoding it. StoresExactly must hold.
  EncodedStripe CopyStripe(const SegmentSchema& schema, size_t stripe) const;

  // Calls `read`, and names this file in any kCorruption that it throws.
  template <typename Function>
  decltype(auto) Guarded(Function&& read) const {
    try {
      return std::forward<Function>(read)();
    } catch (const Error& error) {
      RethrowNamingFile(error);
    }
  }

 private:
  struct StoredColumn {
    uint32_t stored_type = 0;
    // Empty if the segment lacks the column.
    std::vector<Chunk> chunks;
  };

  [[noreturn]] void RethrowNamingFile(const Error& error) const;
  std::string ReadWhole(Extent extent) const;
  void LoadStripes() const;
  StoredColumn LoadColumn(uint32_t column_id) const;
  const StoredColumn& stored_column(uint32_t column_id) const;

  BlockFile file_;
  Footer footer_;

  mutable std::mutex mutex_;
  mutable size_t memory_bytes_ = sizeof(SegmentReader);
  mutable std::vector<StripeInfo> stripes_;
  mutable std::string key_index_bytes_;
  mutable std::vector<KeyIndex> key_indexes_;
  mutable std::map<uint32_t, StoredColumn> columns_;
  // For each stripe, once any is loaded.
  mutable std::vector<std::string> key_filters_;
  mutable KeptIndexes kept_indexes_;
};

}  // namespace thetis
