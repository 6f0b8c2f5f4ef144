#include "session/recover.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/recycle_bin.h"
#include "query/query_engine.h"
#include "session/report.h"
#include "table/partition_key.h"
#include "table/partition_layout.h"
#include "table/table_lock.h"

namespace thetis {
namespace {

using Kind = Recycled::Kind;

const char* NameOf(Kind kind) {
  if (kind == Kind::kDatabase) return "Database";
  return kind == Kind::kTable ? "Table" : "Partition";
}

// The database or table that a table or partition must have been dropped from.
struct Owner {
  uint64_t id = 0;
  std::string_view name;
};

Recycled FindRecycled(const Catalog& catalog, Kind kind, const ast::Recovery& what,
                      std::optional<Owner> owner) {
  const SnapshotPtr snapshot = catalog.snapshot();
  const Recycled* found = snapshot->recycle_bin->FindLatest([&](const Recycled& entry) {
    return entry.kind() == kind && entry.name == what.name &&
           what.id.value_or(entry.id()) == entry.id() && (!owner || entry.IsWithin(owner->id));
  });
  if (found != nullptr) return *found;
  Fail(ErrorCode::kInvalidArgument,
       "The recycle bin has no {} '{}'{}{}. SHOW CATALOG RECYCLE BIN lists what it has.",
       absl::AsciiStrToLower(NameOf(kind)), what.name,
       what.id ? fmt::format(" with the id {}", *what.id) : "",
       owner ? fmt::format(" from what is now '{}'", owner->name) : "");
}

void RecoverWhole(const Recycled& entry, const ast::Recovery& what, Catalog& catalog) try {
  CatalogChange change;
  change.Recover(entry.id(), what.new_name.value_or(what.name));
  catalog.Commit(std::move(change));
} catch (const Error& error) {
  if (error.code() != ErrorCode::kDatabaseExists && error.code() != ErrorCode::kTableExists) throw;
  Fail(error.code(), "{} Recover it under another name, with AS.", error.what());
}

// The partition with the same bounds, such as TRUNCATE leaves, which must be empty. May be null.
PartitionPtr FindPlaceholder(const Table& table, const Recycled& entry) {
  PartitionPtr placeholder = FindPartitionWith(
      *entry.partition->bounds, entry.is_temporary ? table.temporary_partitions : table.partitions);
  const auto is_empty = [](const TabletPtr& tablet) { return tablet->segments.empty(); };
  if (placeholder && !std::ranges::all_of(placeholder->tablets, is_empty)) {
    Fail(ErrorCode::kPartitionExists,
         "Partition '{}' has taken its place, and has been written to. Copy any rows that you need "
         "to another table, TRUNCATE it, and run RECOVER PARTITION {} {} FROM {}.",
         placeholder->name, entry.name, entry.id(), table.name);
  }
  return placeholder;
}

void CheckFits(const Table& table, const Recycled& entry, const std::string& name,
               const PartitionPtr& placeholder) try {
  PartitionLayout layout(table);
  if (placeholder) layout.Remove(*placeholder, entry.is_temporary);
  PartitionSpec spec = SpecOf(*entry.partition);
  spec.name = name;
  layout.Add(spec, entry.is_temporary);
} catch (const Error& error) {
  if (error.code() == ErrorCode::kLimitExceeded) throw;
  Fail(error.code(), "{} {}", error.what(),
       error.code() == ErrorCode::kPartitionExists ? "Recover it under another name, with AS."
                                                   : "Drop the other one first.");
}

}  // namespace

void Apply(const ast::RecoverDatabase& recover, StatementContext& context) {
  RecoverWhole(FindRecycled(context.catalog, Kind::kDatabase, recover.what, std::nullopt),
               recover.what, context.catalog);
}

void Apply(const ast::RecoverTable& recover, StatementContext& context) {
  const std::string database = context.OrCurrent(recover.database);
  const Owner owner{.id = context.catalog.snapshot()->GetDatabase(database).id, .name = database};
  RecoverWhole(FindRecycled(context.catalog, Kind::kTable, recover.what, owner), recover.what,
               context.catalog);
}

void Apply(const ast::RecoverPartition& recover, StatementContext& context) {
  const TableLock lock(context.storage, context.GetTable(recover.table)->id,
                       [&] { return context.runner.cancelled(); });
  const TablePtr table = lock.table();
  const Recycled entry = FindRecycled(context.catalog, Kind::kPartition, recover.what,
                                      Owner{.id = table->id, .name = table->name});
  const PartitionPtr placeholder = FindPlaceholder(*table, entry);
  const bool is_partitioned = table->schema->partitioning.kind != Partitioning::Kind::kNone;
  const std::string name =
      recover.what.new_name.value_or(is_partitioned ? entry.name : table->name);
  if (is_partitioned) {
    CheckFits(*table, entry, name, placeholder);
  } else if (name != table->name) {
    Fail(ErrorCode::kInvalidArgument,
         "Table '{}' is not partitioned, so its one partition has its name. Leave out AS.",
         table->name);
  }
  CatalogChange change;
  if (placeholder) change.DropPartition(table->id, placeholder->id, /*force=*/true);
  change.Recover(entry.id(), name);
  context.catalog.Commit(std::move(change));
}

void Apply(const ast::EraseRecycled& erase, StatementContext& context) {
  const auto has_id = [&](const Recycled& entry) {
    using enum ast::EraseRecycled::Column;
    if (erase.column == kDbId) return entry.database_id == erase.id;
    if (erase.column == kTableId)
      return entry.kind() != Kind::kDatabase && entry.table_id == erase.id;
    return entry.partition && entry.partition->id == erase.id;
  };
  if (context.catalog.snapshot()->recycle_bin->FindLatest(has_id) == nullptr) {
    Fail(ErrorCode::kInvalidArgument,
         "The recycle bin has nothing with {} in that column. SHOW CATALOG RECYCLE BIN lists what "
         "it has.",
         erase.id);
  }
  CatalogChange change;
  change.EraseRecycled(erase.id);
  context.catalog.Commit(std::move(change));
}

void Answer(const ast::ShowRecycleBin& show, StatementContext& context, ResultSink& sink) {
  const std::shared_ptr<const RecycleBin> bin = context.catalog.snapshot()->recycle_bin;
  std::vector<const Recycled*> entries;
  // A database's size is that of its tables and partitions in the bin.
  absl::flat_hash_map<uint64_t, uint64_t> bytes_by_id;
  for (const auto& [id, entry] : bin->entries) {
    entries.push_back(&entry);
    uint64_t bytes = 0;
    ForEachSegment(entry, [&](const SegmentPtr& segment) { bytes += segment->size_bytes; });
    bytes_by_id[id] += bytes;
    bytes_by_id[entry.database_id] += bytes;
  }
  std::ranges::sort(entries, {}, &Recycled::number);

  using Cell = ReportCell;
  const auto id_cell = [](bool applies, uint64_t id) {
    return applies ? Cell::Number(id) : Cell{};
  };
  const auto each = [&](auto cell) {
    return [&, cell](size_t row) { return cell(*entries[row]); };
  };
  const std::vector<ReportColumn> columns = {
      {"Type", each([](const Recycled& entry) { return Cell{NameOf(entry.kind())}; })},
      {"Name", each([](const Recycled& entry) { return Cell{entry.name}; })},
      {"DbId", each([](const Recycled& entry) { return Cell::Number(entry.database_id); })},
      {"TableId", each([&](const Recycled& entry) {
         return id_cell(entry.kind() != Kind::kDatabase, entry.table_id);
       })},
      {"PartitionId", each([&](const Recycled& entry) {
         return id_cell(entry.kind() == Kind::kPartition, entry.id());
       })},
      {"DropTime", each([](const Recycled& entry) { return Cell::Time(entry.drop_unix_seconds); })},
      {"DataSize",
       each([&](const Recycled& entry) { return Cell::Size(bytes_by_id[entry.id()]); })},
      {"RemoteDataSize", Cell::Size(0)},
  };
  SendReport(columns, entries.size(), show.choice, sink);
}

}  // namespace thetis
