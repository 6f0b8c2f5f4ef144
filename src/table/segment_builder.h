#pragma once

#include <cstddef>
#include <cstdint>

#include "segment/row_block.h"
#include "segment/stripe_encoder.h"
#include "table/block_keys.h"
#include "table/pending_segment.h"

namespace thetis {

class Storage;

// Cuts sorted rows into stripes and encodes them, on all cores. Thread-safe.
class SegmentBuilder {
 public:
  // The arguments outlive it, and there is at least one block.
  SegmentBuilder(Storage& storage, const SegmentSchema& schema, Blocks blocks);

  // Adds `picked` to `segment`, which will have about `segment_rows` in the end.
  void Write(const PickedRows& picked, uint64_t segment_rows, PendingSegment& segment) const;

 private:
  Storage& storage_;
  const SegmentSchema& schema_;
  Blocks blocks_;
  StripeEncoder encoder_;
};

}  // namespace thetis
