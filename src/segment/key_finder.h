#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "base/row_bitmap.h"
#include "segment/format.h"
#include "segment/row_block.h"
#include "segment/segment_reader.h"
#include "segment/sort_key.h"

// Finds rows by their whole key, in segments that have one row for each key. A stripe's key filter
// rules out most keys that it lacks, and its key index says which pages may hold the others.
namespace thetis {

// Appends the filter of the keys of a stripe's rows.
void EncodeKeyFilter(std::span<const RowBlock* const> blocks, std::span<const RowRef> rows,
                     size_t key_count, Bytes& out);

// Keys to find, which ascend.
struct KeyBatch {
  // The block starts with the key columns.
  KeyBatch(RowBlock block, size_t key_count);

  size_t size() const { return rows.row_count; }

  RowBlock rows;
  SortKeys sort_keys;
  Buffer<uint64_t> hashes;
};

struct KeyMatch {
  uint32_t key;  // In the batch.
  uint32_t stripe;
  uint32_t row;  // In the segment.
};

// The rows, other than `deleted` ones, that have the keys at the ascending positions `wanted`. In
// the order of both.
std::vector<KeyMatch> FindKeys(const SegmentReader& segment, const SegmentSchema& schema,
                               const RowBitmap& deleted, const KeyBatch& keys,
                               std::span<const uint32_t> wanted);

}  // namespace thetis
