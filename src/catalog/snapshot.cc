#include "catalog/snapshot.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/error.h"
#include "segment/format.h"

namespace thetis {
namespace {

auto PlaceOf(const Partition& partition, std::vector<PartitionPtr>& list) {
  return std::ranges::partition_point(
      list, [&](const PartitionPtr& other) { return *other->bounds < *partition.bounds; });
}

}  // namespace

std::string SegmentFileName(uint64_t segment_id) { return fmt::format("{:012}.seg", segment_id); }

std::optional<uint64_t> SegmentIdOfFile(std::string_view name) {
  uint64_t id = 0;
  std::from_chars(name.data(), name.data() + name.size(), id);
  if (SegmentFileName(id) != name) return std::nullopt;
  return id;
}

uint64_t TabletSegment::visible_rows() const {
  return segment->row_count - deleted.With(segment->tombstones).size();
}

uint64_t Tablet::visible_rows() const {
  uint64_t rows = 0;
  for (const TabletSegment& entry : segments) rows += entry.visible_rows();
  return rows;
}

uint64_t Tablet::size_bytes() const {
  uint64_t bytes = 0;
  for (const TabletSegment& entry : segments) bytes += entry.segment->size_bytes;
  return bytes;
}

void InsertInOrder(PartitionPtr partition, std::vector<PartitionPtr>& list) {
  const auto place = PlaceOf(*partition, list);
  list.insert(place, std::move(partition));
}

void Table::SetSchema(TableSchema new_schema) {
  segment_schema = std::make_shared<const SegmentSchema>(SegmentSchemaOf(new_schema));
  schema = std::make_shared<const TableSchema>(std::move(new_schema));
}

uint64_t Table::row_count() const {
  uint64_t rows = 0;
  for (const PartitionPtr& partition : partitions) {
    for (const TabletPtr& tablet : partition->tablets) rows += tablet->visible_rows();
  }
  return rows;
}

PartitionPtr Table::FindPartition(uint64_t partition_id) const {
  for (const auto* list : {&partitions, &temporary_partitions}) {
    // Writes mostly go to the last partitions.
    const auto found = std::ranges::find_last(*list, partition_id, &Partition::id);
    if (!found.empty()) return found.front();
  }
  return nullptr;
}

void Table::ReplacePartition(PartitionPtr partition) {
  for (auto* list : {&partitions, &temporary_partitions}) {
    const auto place = PlaceOf(*partition, *list);
    if (place == list->end() || (*place)->id != partition->id) continue;
    *place = std::move(partition);
    return;
  }
}

std::vector<TabletPlace> Table::AllTablets() const {
  std::vector<TabletPlace> places;
  for (uint32_t partition = 0; partition < partitions.size(); ++partition) {
    for (uint32_t bucket = 0; bucket < partitions[partition]->tablets.size(); ++bucket) {
      places.push_back({.partition = partition, .bucket = bucket});
    }
  }
  return places;
}

const Database& Snapshot::GetDatabase(std::string_view name) const {
  const auto found = databases.find(name);
  if (found == databases.end()) {
    Fail(ErrorCode::kUnknownDatabase, "Unknown database '{}'. SHOW DATABASES lists them.",
         Excerpt(name));
  }
  return *found->second;
}

TablePtr Snapshot::GetTable(std::string_view database, std::string_view table) const {
  const auto& tables = GetDatabase(database).tables;
  const auto found = tables.find(table);
  if (found == tables.end()) {
    Fail(ErrorCode::kUnknownTable, "Unknown table '{}' in database '{}'. SHOW TABLES lists them.",
         Excerpt(table), database);
  }
  return found->second;
}

TablePtr Snapshot::GetTable(uint64_t table_id) const {
  TablePtr table = FindTable(table_id);
  if (!table) Fail(ErrorCode::kUnknownTable, "The table was dropped while it was being changed.");
  return table;
}

TablePtr Snapshot::FindTable(uint64_t table_id) const {
  const auto found = table_names.find(table_id);
  return found == table_names.end() ? nullptr
                                    : GetTable(found->second.database, found->second.table);
}

void Snapshot::ReplaceTable(TablePtr table) {
  const TableName& name = table_names.find(table->id)->second;
  const auto database = std::make_shared<Database>(GetDatabase(name.database));
  database->tables.insert_or_assign(name.table, std::move(table));
  databases.insert_or_assign(name.database, database);
}

}  // namespace thetis
