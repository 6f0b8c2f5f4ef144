#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "segment/format.h"
#include "segment/path_union.h"
#include "segment/row_block.h"

namespace thetis {

// The weight at which a stripe ends. Heavier stripes make a path cheaper to read, since it takes a
// read in each; lighter ones do the same for a whole document, which probes every run of one.
inline constexpr size_t kStripeWeightBytes = size_t{40} << 20;

// Whether a segment of this many rows keeps the whole column in its document map.
bool DefersMaterialization(const VariantLayout& layout, uint64_t segment_rows);

// Makes stripes from rows of the same blocks. Encode is thread-safe.
class StripeEncoder {
 public:
  // The schema and the blocks outlive it.
  StripeEncoder(const SegmentSchema& schema, std::vector<const RowBlock*> blocks);

  // Encodes `count` rows from `first` on, which are sorted and number 1 to kMaxStripeRows.
  // `segment_rows` counts the whole segment's.
  EncodedStripe Encode(const PickedRows& picked, size_t first, size_t count, size_t weight_bytes,
                       uint64_t segment_rows) const;

 private:
  struct Documents {
    std::vector<const ShreddedDocuments*> blocks;
    std::unique_ptr<PathUnion> paths;
  };

  Chunk WriteColumn(const PickedRows& picked, size_t column, size_t first, size_t count,
                    Bytes& stripe) const;

  const SegmentSchema& schema_;
  std::vector<const RowBlock*> blocks_;
  // For each column; empty unless it is a VARIANT.
  std::vector<Documents> documents_;
};

}  // namespace thetis
