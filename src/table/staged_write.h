#pragma once

#include <cstdint>
#include <vector>

#include "base/buffer.h"
#include "base/row_bitmap.h"
#include "catalog/snapshot.h"
#include "segment/row_block.h"
#include "table/write_options.h"

namespace thetis {

// A finished write whose keys have not yet met the table's. It can be committed to any later
// version of its table. Its files go with it unless it is.
struct StagedWrite {
  // The new rows of one tablet.
  struct Addition {
    PartitionPtr partition;
    uint32_t bucket = 0;
    // A small write's rows, in `blocks` and in the order of the input.
    Buffer<RowRef> rows;
    // Any other's, oldest first.
    std::vector<TabletSegment> segments;
  };

  // Rows to delete before any is added. The write conflicts if one has been deleted or replaced.
  struct Deletion {
    uint64_t partition_id = 0;
    uint32_t bucket = 0;
    SegmentPtr segment;
    RowBitmap rows;
  };

  // The version that it was written for.
  TablePtr table;
  WriteOptions options;
  std::vector<RowBlock> blocks;
  std::vector<Addition> additions;
  std::vector<Deletion> deletions;
  // Whether the rows are final and `deletions` hold all that they replace, so that meeting any of
  // their keys is a conflict.
  bool is_resolved = false;
};

// Whether a write's rows take values from those that they replace, so its commit writes them anew.
inline bool MergesValues(const TableSchema& schema, const WriteOptions& options) {
  return schema.model == KeyModel::kAggregate || options.update != WriteOptions::Update::kWholeRows;
}

// The columns of a write's rows: the table's, and a flexible update's column sets.
std::shared_ptr<const SegmentSchema> StagingSchema(const Table& table, const WriteOptions& options);

}  // namespace thetis
