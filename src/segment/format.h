#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "segment/block_file.h"
#include "types/column_history.h"
#include "types/type.h"
#include "variant/variant_layout.h"

// What the writer and the reader of segments share. Byte layout: docs/format/segment.md.
namespace thetis {

inline constexpr uint32_t kSegmentFormatVersion = 1;
inline constexpr std::array<char, 8> kSegmentMagic = {'T', 'H', 'E', 'T', 'I', 'S', 'S', 'G'};

// The last bytes of a segment's contents. Every version ends in these two fields.
struct Footer {
  Extent stripe_table;
  Extent column_table;
  Extent key_index;
  uint64_t row_count = 0;
  uint32_t stripe_count = 0;
  uint32_t version = kSegmentFormatVersion;
  std::array<char, 8> magic = kSegmentMagic;
};
static_assert(sizeof(Footer) == 72);

// An entry of the stripe table.
struct StripeInfo {
  Extent extent;
  uint64_t first_row = 0;
  uint32_t row_count = 0;
  // About the memory that its rows take in a RowBlock.
  uint32_t weight_bytes = 0;
};
static_assert(sizeof(StripeInfo) == 32);

// An entry of the column table, which is sorted by id.
struct ColumnInfo {
  uint32_t id = 0;
  // A PhysicalType, or 0 for VARIANT.
  uint32_t stored_type = 0;
  Extent chunk_table;
};
static_assert(sizeof(ColumnInfo) == 24);

inline uint32_t StoredTypeOf(const Type& type) {
  return type.is_variant() ? 0 : static_cast<uint32_t>(type.physical());
}

// The parts of a chunk, in their order. An ordinary column has only the first two, and the first
// key column may have a key filter as its third.
enum class Section : uint8_t {
  kValues,
  kRows,
  kDirectory,
  kDirectoryIndex,
  kMapShards,
  kMapShardTable,
  kMapLeafFilter,
  kMapSubtreeFilter,
};
inline constexpr size_t kSectionCount = 8;
inline constexpr Section kKeyFilterSection = Section::kDirectory;

// One column's part of one stripe.
struct Chunk {
  Extent& operator[](Section section) { return sections[static_cast<size_t>(section)]; }
  const Extent& operator[](Section section) const { return sections[static_cast<size_t>(section)]; }

  // Records that a section begins at `offset` and runs to the end of `stripe` so far.
  void EndSection(Section section, size_t offset, const Bytes& stripe) {
    (*this)[section] = {.offset = offset, .size = stripe.size() - offset};
  }

  // The rows that are not NULL. Their row set starts Section::kRows.
  uint32_t value_count = 0;
  std::array<Extent, kSectionCount> sections;
};

// A stripe that can be put anywhere in any segment of its table.
struct EncodedStripe {
  uint32_t row_count = 0;
  uint32_t weight_bytes = 0;
  Bytes bytes;
  // For each column, with offsets into `bytes`.
  std::vector<Chunk> chunks;
  Bytes key_index;
};

struct SegmentColumn {
  uint32_t id = 0;
  Type type;
  VariantLayout variant;
  ColumnHistory history;
};

struct SegmentSchema {
  std::vector<SegmentColumn> columns;
  // Rows are sorted by this many leading columns.
  size_t key_count = 0;
  // Whether stripes carry a filter of their keys, for finding rows by key.
  bool has_key_filter = false;
  // Whether string pages are kept small, for reading single rows.
  bool has_small_pages = false;
};

}  // namespace thetis
