#include "table/segment_stager.h"

#include <utility>

#include "table/row_folder.h"
#include "table/staged_write.h"
#include "table/storage.h"

namespace thetis {
namespace {

std::vector<const RowBlock*> PointersTo(std::span<const RowBlock> blocks) {
  std::vector<const RowBlock*> pointers;
  for (const RowBlock& block : blocks) pointers.push_back(&block);
  return pointers;
}

}  // namespace

SegmentStager::SegmentStager(Storage& storage, const Table& table, const WriteOptions& options,
                             std::span<const RowBlock> blocks)
    : storage_(storage),
      schema_(*table.schema),
      columns_(StagingSchema(table, options)),
      rule_(schema_, schema_, options),
      blocks_(PointersTo(blocks)),
      keys_(blocks_, schema_.key_count, &storage.pool()),
      builder_(storage, *columns_, blocks_) {}

SegmentPtr SegmentStager::Stage(Buffer<RowRef> rows, PendingSegment::Home home) const {
  FoldedRows folded;
  if (schema_.has_one_row_per_key() && !rule_.is_partial()) {
    folded = FoldRows(schema_, blocks_, std::vector(blocks_.size(), &rule_),
                      keys_.Group(std::move(rows)));
  } else {
    folded.picked.rows = keys_.Sort(std::move(rows));
  }
  PendingSegment segment(storage_, *columns_, home);
  builder_.Write(folded.picked, folded.picked.rows.size(), segment);
  return segment.Finish(RowBitmap::Of(folded.tombstones));
}

}  // namespace thetis
