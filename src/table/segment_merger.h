#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "base/task_pool.h"
#include "segment/format.h"
#include "segment/segment_reader.h"
#include "table/pending_segment.h"
#include "table/row_moves.h"

namespace thetis {

class SegmentCache;

using SegmentReaders = std::span<const std::shared_ptr<const SegmentReader>>;

std::vector<std::shared_ptr<const SegmentReader>> OpenAll(SegmentCache& cache,
                                                          std::span<const TabletSegment> segments);

// The greatest weight of stripes whose key ranges overlap: what a merge must hold decoded at once.
size_t OverlappingWeight(SegmentReaders segments);

struct MergeOptions {
  void ThrowIfStopped() const;

  size_t stripe_weight_bytes;
  // Encodes stripes while the caller decodes and merges.
  TaskPool* pool;
  // Asked before each stripe. True ends the merge with kCancelled.
  std::function<bool()> stop;
  // If given, commits the result. A thread that may get no processor must not hold a table's lock.
  TaskPool* commit_pool = nullptr;
};

// Adds the rows of `inputs` that are not deleted to `output`, in key order, and returns where each
// input's went. `readers` are the inputs'. Documents move as entries and are never rebuilt, and a
// full, unchanged stripe that overlaps no other is copied without being decoded.
std::vector<RowMap> MergeSegments(const SegmentSchema& schema,
                                  std::span<const TabletSegment> inputs, SegmentReaders readers,
                                  const MergeOptions& options, PendingSegment& output);

// The output's tombstones, given what MergeSegments returned.
RowBitmap MergedTombstones(std::span<const TabletSegment> inputs, std::span<const RowMap> maps);

}  // namespace thetis
