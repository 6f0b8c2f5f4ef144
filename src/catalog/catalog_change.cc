#include "catalog/catalog_change.h"

#include <absl/container/flat_hash_map.h>

#include "catalog/record_codec.h"

namespace thetis {

CatalogChange::CatalogChange() : record_(std::make_unique<records::Record>()) {}
CatalogChange::CatalogChange(CatalogChange&&) noexcept = default;
CatalogChange::~CatalogChange() = default;

bool CatalogChange::empty() const { return record_->edits().empty(); }

records::Edit& CatalogChange::NewEdit() { return *record_->add_edits(); }

void CatalogChange::CreateDatabase(uint64_t id, const std::string& name) {
  records::CreateDatabase& edit = *NewEdit().mutable_create_database();
  edit.set_id(id);
  edit.set_name(name);
}

void CatalogChange::DropDatabase(const std::string& name, bool force) {
  records::DropDatabase& edit = *NewEdit().mutable_drop_database();
  edit.set_name(name);
  edit.set_force(force);
}

void CatalogChange::CreateTable(const std::string& database, const Table& table) {
  records::CreateTable& edit = *NewEdit().mutable_create_table();
  edit.set_database(database);
  Encode(table, *edit.mutable_table());
  ForEachSegment(table, [&](const SegmentPtr& segment) { Hold(segment); });
}

void CatalogChange::DropTable(const std::string& database, const std::string& name, bool force) {
  records::DropTable& edit = *NewEdit().mutable_drop_table();
  edit.set_database(database);
  edit.set_name(name);
  edit.set_force(force);
}

void CatalogChange::RenameTable(uint64_t table_id, const std::string& name) {
  records::RenameTable& edit = *NewEdit().mutable_rename_table();
  edit.set_table_id(table_id);
  edit.set_name(name);
}

void CatalogChange::SetSchema(uint64_t table_id, const TableSchema& schema) {
  records::SetSchema& edit = *NewEdit().mutable_set_schema();
  edit.set_table_id(table_id);
  Encode(schema, *edit.mutable_schema());
}

void CatalogChange::LeaseAutoIncrement(uint64_t table_id, int64_t limit) {
  records::LeaseAutoIncrement& edit = *NewEdit().mutable_lease_auto_increment();
  edit.set_table_id(table_id);
  edit.set_limit(limit);
}

void CatalogChange::AddPartition(uint64_t table_id, const Partition& partition, bool is_temporary) {
  records::AddPartition& edit = *NewEdit().mutable_add_partition();
  edit.set_table_id(table_id);
  edit.set_is_temporary(is_temporary);
  Encode(partition, *edit.mutable_partition());
  ForEachSegment(partition, [&](const SegmentPtr& segment) { Hold(segment); });
}

void CatalogChange::DropPartition(uint64_t table_id, uint64_t partition_id, bool force) {
  records::DropPartition& edit = *NewEdit().mutable_drop_partition();
  edit.set_table_id(table_id);
  edit.set_partition_id(partition_id);
  edit.set_force(force);
}

void CatalogChange::MovePartition(uint64_t table_id, uint64_t partition_id, const std::string& name,
                                  bool is_temporary) {
  records::MovePartition& edit = *NewEdit().mutable_move_partition();
  edit.set_table_id(table_id);
  edit.set_partition_id(partition_id);
  edit.set_name(name);
  edit.set_is_temporary(is_temporary);
}

void CatalogChange::EditPartition(uint64_t table_id, const Partition& before,
                                  const Partition& after) {
  records::EditPartition& edit = *NewEdit().mutable_edit_partition();
  edit.set_table_id(table_id);
  edit.set_partition_id(after.id);
  edit.set_version(after.version);
  edit.set_version_unix_seconds(after.version_unix_seconds);
  absl::flat_hash_map<uint64_t, const RowBitmap*> unmatched;
  for (size_t bucket = 0; bucket < after.tablets.size(); ++bucket) {
    if (before.tablets[bucket] == after.tablets[bucket]) continue;
    records::TabletEdit& tablet = *edit.add_tablets();
    tablet.set_bucket(bucket);
    for (const TabletSegment& entry : before.tablets[bucket]->segments) {
      unmatched.emplace(entry.segment->id, &entry.deleted);
    }
    uint32_t position = 0;
    for (const TabletSegment& entry : after.tablets[bucket]->segments) {
      const auto known = unmatched.extract(entry.segment->id);
      if (!known) {
        records::TabletEdit::Addition& addition = *tablet.add_additions();
        addition.set_position(position);
        Encode(entry, *addition.mutable_segment());
        Hold(entry.segment);
      } else if (entry.deleted.size() != known.mapped()->size()) {
        records::TabletEdit::Deletion& deletion = *tablet.add_deletions();
        deletion.set_segment_id(entry.segment->id);
        deletion.set_rows(entry.deleted.Without(*known.mapped()).Serialize());
      }
      ++position;
    }
    for (const auto& [id, deleted] : unmatched) tablet.add_removed_ids(id);
    unmatched.clear();
  }
}

void CatalogChange::Recover(uint64_t id, const std::string& name) {
  records::Recover& edit = *NewEdit().mutable_recover();
  edit.set_id(id);
  edit.set_name(name);
}

void CatalogChange::EraseRecycled(uint64_t id) { NewEdit().mutable_erase_recycled()->set_id(id); }

void CatalogChange::ExpireRecycled(int64_t drop_unix_seconds) {
  NewEdit().mutable_expire_recycled()->set_drop_unix_seconds(drop_unix_seconds);
}

void CatalogChange::StoreRecycled(const Recycled& entry, std::span<const SegmentPtr> copies) {
  records::StoreRecycled& edit = *NewEdit().mutable_store_recycled();
  edit.set_id(entry.id());
  for (const SegmentPtr& copy : copies) {
    edit.add_segment_ids(copy->id);
    Hold(copy);
  }
}

}  // namespace thetis
