#include "catalog/catalog_state.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "base/error.h"
#include "catalog/record_codec.h"
#include "catalog/recycle_bin_editor.h"

namespace thetis {
namespace {

using records::Edit;

size_t InlineBytes(const Segment& segment) {
  return segment.inline_bytes ? segment.inline_bytes->size() : 0;
}

// Where a partition is in a table.
struct PartitionSlot {
  std::vector<PartitionPtr>& list;
  std::vector<PartitionPtr>::iterator position;
};

// Finds partitions by their ids. The edits of a record mostly come in the partitions' order, so it
// looks first where it found the last.
class SlotFinder {
 public:
  PartitionSlot Find(Table& table, uint64_t partition_id) {
    for (auto* list : {&table.partitions, &table.temporary_partitions}) {
      for (const size_t guess : {last_, last_ + 1}) {
        if (guess < list->size() && (*list)[guess]->id == partition_id) return At(*list, guess);
      }
      const auto found = std::ranges::find_last(*list, partition_id, &Partition::id);
      if (!found.empty()) return At(*list, found.begin() - list->begin());
    }
    Fail(ErrorCode::kConflict, "A partition of table '{}' was dropped meanwhile.", table.name);
  }

  PartitionPtr Take(Table& table, uint64_t partition_id) {
    const PartitionSlot slot = Find(table, partition_id);
    PartitionPtr partition = std::move(*slot.position);
    slot.list.erase(slot.position);
    return partition;
  }

 private:
  PartitionSlot At(std::vector<PartitionPtr>& list, size_t position) {
    last_ = position;
    return {.list = list, .position = list.begin() + position};
  }

  size_t last_ = 0;
};

void PutPartition(Table& table, PartitionPtr partition, bool is_temporary) {
  InsertInOrder(std::move(partition), is_temporary ? table.temporary_partitions : table.partitions);
}

PartitionPtr Renamed(const Partition& partition, const std::string& name) {
  auto renamed = std::make_shared<Partition>(partition);
  renamed->name = name;
  return renamed;
}

// The one partition of a table that is not partitioned has the table's name.
TablePtr Renamed(const Table& table, const std::string& name) {
  auto renamed = std::make_shared<Table>(table);
  renamed->name = name;
  if (table.schema->partitioning.kind == Partitioning::Kind::kNone) {
    renamed->partitions.front() = Renamed(*table.partitions.front(), name);
  }
  return renamed;
}

}  // namespace

// Makes the edits of one record.
class CatalogState::Editor {
 public:
  Editor(CatalogState& state, const SegmentsById& known, int64_t unix_seconds)
      : state_(state),
        snapshot_(state.snapshot_),
        known_(known),
        bin_(snapshot_.recycle_bin, unix_seconds, removed_) {}

  void Apply(const Edit& edit) {
    switch (edit.change_case()) {
      case Edit::kLeaseIds:
        state_.id_limit_ = edit.lease_ids().limit();
        break;
      case Edit::kCreateDatabase:
        CreateDatabase(edit.create_database().id(), edit.create_database().name());
        break;
      case Edit::kDropDatabase:
        DropDatabase(edit.drop_database());
        break;
      case Edit::kCreateTable:
        CreateTable(edit.create_table());
        break;
      case Edit::kDropTable:
        DropTable(edit.drop_table());
        break;
      case Edit::kRenameTable:
        RenameTable(edit.rename_table());
        break;
      case Edit::kSetSchema:
        EditTable(edit.set_schema().table_id()).SetSchema(Decode(edit.set_schema().schema()));
        break;
      case Edit::kLeaseAutoIncrement:
        EditTable(edit.lease_auto_increment().table_id()).auto_increment_limit =
            edit.lease_auto_increment().limit();
        break;
      case Edit::kAddPartition:
        AddPartition(edit.add_partition());
        break;
      case Edit::kDropPartition:
        DropPartition(edit.drop_partition());
        break;
      case Edit::kMovePartition:
        MovePartition(edit.move_partition());
        break;
      case Edit::kEditPartition:
        EditPartition(edit.edit_partition());
        break;
      case Edit::kRecover:
        Recover(edit.recover());
        break;
      case Edit::kEraseRecycled:
        bin_.EraseWithin(edit.erase_recycled().id());
        break;
      case Edit::kExpireRecycled:
        bin_.Expire(edit.expire_recycled().drop_unix_seconds());
        break;
      case Edit::kStoreRecycled:
        bin_.Store(edit.store_recycled(), known_);
        break;
      case Edit::kAddRecycled:
        bin_.Put(Decode(edit.add_recycled(), known_));
        break;
      case Edit::CHANGE_NOT_SET:
        Fail(ErrorCode::kCorruption, "It holds an edit of an unknown kind.");
    }
  }

  std::vector<SegmentPtr> TakeRemoved() { return std::move(removed_); }

 private:
  void CreateDatabase(uint64_t id, const std::string& name) {
    if (snapshot_.databases.contains(name)) {
      Fail(ErrorCode::kDatabaseExists, "Database '{}' already exists.", name);
    }
    snapshot_.databases.insert_or_assign(name, std::make_shared<Database>(id, name));
  }

  void DropDatabase(const records::DropDatabase& edit) {
    const Database& database = snapshot_.GetDatabase(edit.name());
    for (const auto& [name, table] : database.tables) {
      Drop({.name = name,
            .database_id = database.id,
            .table_id = table->id,
            .table = table,
            .went_with_database = true},
           edit.force());
      snapshot_.table_names.erase(table->id);
    }
    Drop({.name = database.name, .database_id = database.id}, edit.force());
    if (edit.force()) bin_.EraseWithin(database.id);
    snapshot_.databases.erase(edit.name());
    edited_.clear();
  }

  void CreateTable(const records::CreateTable& edit) {
    const auto table = std::make_shared<Table>(Decode(edit.table(), known_));
    PutTable(edit.database(), table);
    Add(*table);
  }

  void DropTable(const records::DropTable& edit) {
    const TablePtr table = TakeTable(edit.database(), edit.name());
    Drop({.name = table->name,
          .database_id = snapshot_.GetDatabase(edit.database()).id,
          .table_id = table->id,
          .table = table},
         edit.force());
    if (edit.force()) bin_.EraseWithin(table->id);
  }

  void RenameTable(const records::RenameTable& edit) {
    const TablePtr table = snapshot_.GetTable(edit.table_id());
    const std::string database = DatabaseOf(table->id);
    TakeTable(database, table->name);
    PutTable(database, Renamed(*table, edit.name()));
  }

  void AddPartition(const records::AddPartition& edit) {
    PartitionPtr partition = Decode(edit.partition(), known_);
    Add(*partition);
    PutPartition(EditTable(edit.table_id()), std::move(partition), edit.is_temporary());
  }

  void DropPartition(const records::DropPartition& edit) {
    Table& table = EditTable(edit.table_id());
    const bool is_temporary =
        std::ranges::contains(table.temporary_partitions, edit.partition_id(), &Partition::id);
    const PartitionPtr partition = slots_.Take(table, edit.partition_id());
    Drop({.name = partition->name,
          .database_id = snapshot_.GetDatabase(DatabaseOf(table.id)).id,
          .table_id = table.id,
          .partition = partition,
          .is_temporary = is_temporary},
         edit.force());
  }

  void MovePartition(const records::MovePartition& edit) {
    Table& table = EditTable(edit.table_id());
    PutPartition(table, Renamed(*slots_.Take(table, edit.partition_id()), edit.name()),
                 edit.is_temporary());
  }

  void EditPartition(const records::EditPartition& edit) {
    PartitionPtr& slot = *slots_.Find(EditTable(edit.table_id()), edit.partition_id()).position;
    const auto partition = std::make_shared<Partition>(*slot);
    partition->version = edit.version();
    partition->version_unix_seconds = edit.version_unix_seconds();
    for (const records::TabletEdit& tablet_edit : edit.tablets()) {
      TabletPtr& tablet = partition->tablets.at(tablet_edit.bucket());
      tablet = std::make_shared<Tablet>(EditTablet(*tablet, tablet_edit));
    }
    slot = partition;
  }

  Tablet EditTablet(const Tablet& before, const records::TabletEdit& edit) {
    absl::flat_hash_set<uint64_t> removed(edit.removed_ids().begin(), edit.removed_ids().end());
    Tablet tablet{.id = before.id};
    tablet.segments.reserve(before.segments.size() + edit.additions().size());
    // Deletions are in the order of their segments.
    auto deletion = edit.deletions().begin();
    for (const TabletSegment& entry : before.segments) {
      if (removed.erase(entry.segment->id) > 0) {
        Remove(entry.segment);
        continue;
      }
      RowBitmap& deleted = tablet.segments.emplace_back(entry).deleted;
      if (deletion != edit.deletions().end() && deletion->segment_id() == entry.segment->id) {
        deleted = deleted.With(RowBitmap::Parse((deletion++)->rows()));
      }
    }
    if (!removed.empty() || deletion != edit.deletions().end()) {
      Fail(ErrorCode::kConflict, "Tablet {} no longer has a segment that was changed.", tablet.id);
    }
    for (const auto& addition : edit.additions()) {
      const size_t position = std::min<size_t>(addition.position(), tablet.segments.size());
      Add(tablet.segments
              .insert(tablet.segments.begin() + position, Decode(addition.segment(), known_))
              ->segment);
    }
    return tablet;
  }

  void Drop(Recycled entry, bool force) {
    if (force) return Remove(entry);
    ForEachSegment(entry,
                   [&](const SegmentPtr& kept) { state_.inline_bytes_ -= InlineBytes(*kept); });
    bin_.AddDropped(std::move(entry));
  }

  void Recover(const records::Recover& edit) {
    const Recycled entry = bin_.Take(edit.id());
    Add(entry);
    if (entry.partition) {
      PutPartition(EditTable(entry.table_id), Renamed(*entry.partition, edit.name()),
                   entry.is_temporary);
    } else if (entry.table) {
      PutTable(NameOfDatabase(entry.database_id), Renamed(*entry.table, edit.name()));
    } else {
      CreateDatabase(entry.database_id, edit.name());
      for (const Recycled& member : bin_.TakeTablesOf(entry.database_id)) {
        Add(member);
        PutTable(edit.name(), member.table);
      }
    }
  }

  std::string DatabaseOf(uint64_t table_id) const {
    return snapshot_.table_names.find(table_id)->second.database;
  }

  std::string NameOfDatabase(uint64_t id) const {
    for (const auto& [name, database] : snapshot_.databases) {
      if (database->id == id) return name;
    }
    Fail(ErrorCode::kUnknownDatabase, "The database was dropped meanwhile.");
  }

  // These two put a copy in the snapshot and return it for changing.
  Database& EditDatabase(const std::string& name) {
    const auto copy = std::make_shared<Database>(snapshot_.GetDatabase(name));
    snapshot_.databases.insert_or_assign(name, copy);
    return *copy;
  }
  Table& EditTable(uint64_t id) {
    if (const auto found = edited_.find(id); found != edited_.end()) return *found->second;
    const auto copy = std::make_shared<Table>(*snapshot_.GetTable(id));
    snapshot_.ReplaceTable(copy);
    edited_.emplace(id, copy.get());
    return *copy;
  }

  void PutTable(const std::string& database, const TablePtr& table) {
    auto& tables = EditDatabase(database).tables;
    if (tables.contains(table->name)) {
      Fail(ErrorCode::kTableExists, "Table '{}' already exists in database '{}'.", table->name,
           database);
    }
    tables.insert_or_assign(table->name, table);
    snapshot_.table_names.insert_or_assign(table->id, {.database = database, .table = table->name});
  }

  TablePtr TakeTable(const std::string& database, const std::string& name) {
    TablePtr table = snapshot_.GetTable(database, name);
    EditDatabase(database).tables.erase(name);
    snapshot_.table_names.erase(table->id);
    edited_.erase(table->id);
    return table;
  }

  // These account for segments that enter or leave the catalog.
  void Add(const SegmentPtr& segment) { state_.inline_bytes_ += InlineBytes(*segment); }
  void Remove(const SegmentPtr& segment) {
    state_.inline_bytes_ -= InlineBytes(*segment);
    removed_.push_back(segment);
  }
  void Add(const auto& owner) {
    ForEachSegment(owner, [&](const SegmentPtr& segment) { Add(segment); });
  }
  void Remove(const auto& owner) {
    ForEachSegment(owner, [&](const SegmentPtr& segment) { Remove(segment); });
  }

  SlotFinder slots_;
  CatalogState& state_;
  Snapshot& snapshot_;
  const SegmentsById& known_;
  // The tables of which the snapshot already has a copy of its own.
  absl::flat_hash_map<uint64_t, Table*> edited_;
  std::vector<SegmentPtr> removed_;
  RecycleBinEditor bin_;
};

std::vector<SegmentPtr> CatalogState::Apply(const records::Record& record,
                                            const SegmentsById& known) {
  Editor editor(*this, known, record.unix_seconds());
  for (const Edit& edit : record.edits()) editor.Apply(edit);
  return editor.TakeRemoved();
}

void CatalogState::Describe(const RecordSink& sink) const {
  records::Record record;
  const auto send = [&] {
    sink(record);
    record.Clear();
  };
  record.add_edits()->mutable_lease_ids()->set_limit(id_limit_);
  send();
  for (const auto& [database_name, database] : snapshot_.databases) {
    auto& create_database = *record.add_edits()->mutable_create_database();
    create_database.set_id(database->id);
    create_database.set_name(database_name);
    send();
    for (const auto& [table_name, table] : database->tables) {
      auto& create_table = *record.add_edits()->mutable_create_table();
      create_table.set_database(database_name);
      Encode(*table, *create_table.mutable_table());
      send();
    }
  }
  for (const auto& [id, entry] : snapshot_.recycle_bin->entries) {
    Encode(entry, *record.add_edits()->mutable_add_recycled());
    send();
  }
}

}  // namespace thetis
