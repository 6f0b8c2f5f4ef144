#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "catalog/snapshot.h"

namespace thetis {

namespace records {
class Edit;
class Record;
}  // namespace records

struct Recycled;

using SegmentsById = std::unordered_map<uint64_t, SegmentPtr>;

// Edits that Catalog::Commit makes in order, all or none, as one record of the log.
//
// The catalog checks only that what an edit names is there, and that a name it takes is free. To
// decide an edit from a table's state, hold its TableLock from the snapshot to the commit.
//
// What is dropped goes to the recycle bin, unless `force`.
class CatalogChange {
 public:
  CatalogChange();
  CatalogChange(CatalogChange&&) noexcept;
  ~CatalogChange();

  bool empty() const;

  void CreateDatabase(uint64_t id, const std::string& name);
  void DropDatabase(const std::string& name, bool force);

  // With its partitions, and any segments that they have.
  void CreateTable(const std::string& database, const Table& table);
  void DropTable(const std::string& database, const std::string& name, bool force);
  void RenameTable(uint64_t table_id, const std::string& name);
  void SetSchema(uint64_t table_id, const TableSchema& schema);
  void LeaseAutoIncrement(uint64_t table_id, int64_t limit);

  // With any segments that it has.
  void AddPartition(uint64_t table_id, const Partition& partition, bool is_temporary);
  void DropPartition(uint64_t table_id, uint64_t partition_id, bool force);
  // Gives a partition a name, and puts it among the temporary ones or the others.
  void MovePartition(uint64_t table_id, uint64_t partition_id, const std::string& name,
                     bool is_temporary);
  // Brings a partition's segments, deleted rows and version from `before` to `after`.
  void EditPartition(uint64_t table_id, const Partition& before, const Partition& after);

  // Brings a database, table or partition back from the recycle bin, to where it was.
  void Recover(uint64_t id, const std::string& name);
  // Erases from the bin whatever has this id, or was part of what has.
  void EraseRecycled(uint64_t id);
  // Erases what was dropped at or before this time.
  void ExpireRecycled(int64_t drop_unix_seconds);
  // Swaps inline segments of an entry for `copies`, which have their ids, and files.
  void StoreRecycled(const Recycled& entry, std::span<const SegmentPtr> copies);

 private:
  friend class Catalog;

  records::Edit& NewEdit();
  void Hold(const SegmentPtr& segment) { segments_.emplace(segment->id, segment); }

  std::unique_ptr<records::Record> record_;
  // Those that the edits add.
  SegmentsById segments_;
};

}  // namespace thetis
