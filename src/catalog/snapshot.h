#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/row_bitmap.h"
#include "catalog/partition_bounds.h"
#include "catalog/schema.h"
#include "catalog/shared_map.h"

// The catalog at one version. Everything here is immutable, and versions share what did not change.
namespace thetis {

struct Segment {
  uint64_t id = 0;
  uint64_t row_count = 0;
  uint64_t size_bytes = 0;
  // The contents of a small segment, which lives in the log and has no file. Otherwise null.
  std::shared_ptr<const std::string> inline_bytes;
  // Rows that record a deletion in a table with a sequence column. Queries do not see them, but
  // they hold their key against writes with a lower sequence.
  RowBitmap tombstones;
};

// The name of a segment's file in the FileStore.
std::string SegmentFileName(uint64_t segment_id);
// The segment that has a file of this name, if it is such a name.
std::optional<uint64_t> SegmentIdOfFile(std::string_view name);

// Holding one keeps the segment's file from being deleted.
using SegmentPtr = std::shared_ptr<const Segment>;

// A segment as one version of its tablet has it.
struct TabletSegment {
  // The rows that queries see.
  uint64_t visible_rows() const;

  SegmentPtr segment;
  // Rows that were deleted or replaced. Never all of them.
  RowBitmap deleted;
};

struct Tablet {
  uint64_t visible_rows() const;
  uint64_t size_bytes() const;

  uint64_t id = 0;
  // Oldest first. Each is sorted by key, and their ranges may overlap. In a table with one row for
  // each key, a key is in at most one row that is not deleted.
  std::vector<TabletSegment> segments;
};

using TabletPtr = std::shared_ptr<const Tablet>;

struct Partition {
  uint64_t id = 0;
  std::string name;
  std::shared_ptr<const PartitionBounds> bounds;
  // Goes up with each commit that changes its rows.
  uint64_t version = 1;
  int64_t version_unix_seconds = 0;
  // One for each bucket.
  std::vector<TabletPtr> tablets;
};

using PartitionPtr = std::shared_ptr<const Partition>;

// Puts a partition into a list that is in the order of their bounds.
void InsertInOrder(PartitionPtr partition, std::vector<PartitionPtr>& list);

// Where a tablet is in one version of a table: positions in its partitions, and in their tablets.
struct TabletPlace {
  uint32_t partition = 0;
  uint32_t bucket = 0;
};

struct Table {
  // Sets `segment_schema` too.
  void SetSchema(TableSchema new_schema);
  uint64_t row_count() const;
  // Looks among the temporary partitions too. Null if there is none.
  PartitionPtr FindPartition(uint64_t partition_id) const;
  // Replaces the partition that has this id, which must be here.
  void ReplacePartition(PartitionPtr partition);
  // The places of all tablets of `partitions`, in order.
  std::vector<TabletPlace> AllTablets() const;

  // Calls `visit` with each Partition, temporary ones last.
  void ForEachPartition(const auto& visit) const {
    for (const PartitionPtr& partition : partitions) visit(*partition);
    for (const PartitionPtr& partition : temporary_partitions) visit(*partition);
  }

  uint64_t id = 0;
  std::string name;
  std::shared_ptr<const TableSchema> schema;
  std::shared_ptr<const SegmentSchema> segment_schema;
  // Both in the order of their bounds. A table that is not partitioned has one partition.
  std::vector<PartitionPtr> partitions;
  std::vector<PartitionPtr> temporary_partitions;
  // Every AUTO_INCREMENT value below this may have been handed out.
  int64_t auto_increment_limit = 0;
};

// Calls `visit` with each SegmentPtr.
void ForEachSegment(const Partition& partition, const auto& visit) {
  for (const TabletPtr& tablet : partition.tablets) {
    for (const TabletSegment& entry : tablet->segments) visit(entry.segment);
  }
}
void ForEachSegment(const Table& table, const auto& visit) {
  table.ForEachPartition([&](const Partition& partition) { ForEachSegment(partition, visit); });
}

using TablePtr = std::shared_ptr<const Table>;

struct Database {
  uint64_t id = 0;
  std::string name;
  SharedMap<std::string, TablePtr> tables;
};

// Defined in catalog/recycle_bin.h.
struct RecycleBin;

struct TableName {
  std::string database;
  std::string table;
};

struct Snapshot {
  uint64_t version = 0;
  SharedMap<std::string, std::shared_ptr<const Database>> databases;
  SharedMap<uint64_t, TableName> table_names;
  std::shared_ptr<const RecycleBin> recycle_bin;

  // These fail with kUnknownDatabase or kUnknownTable.
  const Database& GetDatabase(std::string_view name) const;
  TablePtr GetTable(std::string_view database, std::string_view table) const;
  TablePtr GetTable(uint64_t table_id) const;
  // Null if there is none.
  TablePtr FindTable(uint64_t table_id) const;
  // Replaces the table that has this id, which must be here.
  void ReplaceTable(TablePtr table);
};

using SnapshotPtr = std::shared_ptr<const Snapshot>;

}  // namespace thetis
