#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "catalog/snapshot.h"
#include "segment/key_finder.h"
#include "segment/row_block.h"
#include "segment/segment_reader.h"

namespace thetis {

class SegmentCache;

// A row of a tablet.
struct StoredRow {
  uint32_t segment = 0;  // Its position.
  uint32_t stripe = 0;
  uint32_t row = 0;  // In the segment.
};

// Finds and reads rows by key, in segments that together have one row for each. Thread-safe.
class TabletKeys {
 public:
  // The schema and the segments outlive it.
  TabletKeys(SegmentCache& cache, const SegmentSchema& schema,
             std::span<const TabletSegment> segments);

  // False if no segment has a key in the stripe's range.
  bool MayOverlap(const KeyIndex& stripe) const;

  // The row of each key. A tombstone counts as one.
  std::vector<std::optional<StoredRow>> Find(const KeyBatch& keys) const;

  // About the memory that a row takes.
  size_t WeightOf(const StoredRow& row) const;

  // Adds blocks that hold the `wanted` columns of `rows`, which are from Find and in its order, and
  // returns where each row that is there lies.
  Buffer<RowRef> Read(std::span<const std::optional<StoredRow>> rows,
                      const std::vector<bool>& wanted, std::vector<RowBlock>& blocks) const;

 private:
  const SegmentSchema& schema_;
  std::span<const TabletSegment> segments_;
  std::vector<std::shared_ptr<const SegmentReader>> readers_;
};

}  // namespace thetis
