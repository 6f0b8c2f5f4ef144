#pragma once

#include <memory>
#include <vector>

#include "catalog/snapshot.h"
#include "table/block_keys.h"
#include "table/pending_segment.h"
#include "table/segment_builder.h"
#include "table/update_rule.h"

namespace thetis {

// Makes the segments of a StagedWrite from its rows in memory. Thread-safe.
//
// The rows of a key become one, except in a partial update, where what each does depends on the
// stored row.
class SegmentStager {
 public:
  // The arguments outlive it, and there is at least one block.
  SegmentStager(Storage& storage, const Table& table, const WriteOptions& options,
                std::span<const RowBlock> blocks);

  // `rows` are in the order of the input.
  SegmentPtr Stage(Buffer<RowRef> rows, PendingSegment::Home home) const;

 private:
  Storage& storage_;
  const TableSchema& schema_;
  std::shared_ptr<const SegmentSchema> columns_;
  UpdateRule rule_;
  std::vector<const RowBlock*> blocks_;
  BlockKeys keys_;
  SegmentBuilder builder_;
};

}  // namespace thetis
