#include "table/staged_write.h"

#include "segment/format.h"

namespace thetis {

std::shared_ptr<const SegmentSchema> StagingSchema(const Table& table,
                                                   const WriteOptions& options) {
  // No table has this id, and it is not the row id's.
  constexpr uint32_t kColumnSetId = UINT32_MAX - 1;
  if (!MergesValues(*table.schema, options)) return table.segment_schema;
  auto schema = std::make_shared<SegmentSchema>(*table.segment_schema);
  // These segments are read once, whole, and never searched.
  schema->has_key_filter = false;
  if (options.update == WriteOptions::Update::kFlexibleColumns) {
    schema->columns.push_back({.id = kColumnSetId, .type = {.id = TypeId::kString}});
  }
  return schema;
}

}  // namespace thetis
