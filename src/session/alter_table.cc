#include "session/alter_table.h"

#include <algorithm>
#include <ctime>
#include <utility>

#include "catalog/catalog.h"
#include "query/query_engine.h"
#include "session/alter_columns.h"
#include "session/key_builder.h"
#include "session/partition_plan.h"
#include "session/report.h"
#include "session/schema_changes.h"
#include "session/table_properties.h"
#include "table/table_lock.h"

namespace thetis {
namespace {

// Each clause costs time in proportion to the table's columns, while writes wait.
constexpr size_t kMaxClauses = 1000;

// What the clauses so far make of a table.
struct Alteration {
  void operator()(const ast::RenameTable& rename) { name = rename.new_name; }
  void operator()(const ast::ModifyTableComment& modify) { schema.comment = modify.comment; }
  void operator()(const ast::SetProperties& set) {
    ChangeTableProperties(set.properties, schema, warnings);
  }
  void operator()(const auto& column_clause) {
    Alter(column_clause, schema);
    changes_columns = true;
  }

  std::string name;
  TableSchema schema;
  std::vector<std::string> warnings;
  bool changes_columns = false;
};

TableLock Lock(uint64_t table_id, StatementContext& context) {
  return {context.storage, table_id, [&runner = context.runner] { return runner.cancelled(); }};
}

// A table without a key may now start with a column that SHOW CREATE TABLE would make its key.
void KeepKeyless(TableSchema& schema) {
  if (schema.key_count == 0 && CountDefaultKeyColumns(schema) > 0) {
    schema.properties[kWithoutKeysProperty] = "true";
  }
}

bool ReadSwapProperty(std::span<const ast::Property> list) {
  bool swaps = true;
  for (const auto& [key, value] : CollectProperties(list)) {
    if (key != "swap") {
      Fail(ErrorCode::kUnsupported,
           "Property '{}' is not supported. REPLACE WITH TABLE takes only 'swap'.", Excerpt(key));
    }
    swaps = ParseBooleanProperty(key, value);
  }
  return swaps;
}

}  // namespace

void Apply(const ast::AlterTable& alter, StatementContext& context) {
  if (alter.clauses.size() > kMaxClauses) {
    Fail(ErrorCode::kLimitExceeded,
         "An ALTER TABLE has at most {} clauses. One ADD COLUMN can list many columns.",
         kMaxClauses);
  }
  const int64_t start = std::time(nullptr);
  const uint64_t table_id = context.GetTable(alter.table)->id;
  const uint64_t database_id =
      context.catalog.snapshot()->GetDatabase(context.OrCurrent(alter.table.database)).id;
  const TableLock lock = Lock(table_id, context);
  const TablePtr table = lock.table();
  Alteration altered{.name = table->name, .schema = *table->schema};
  for (const ast::AlterClause& clause : alter.clauses) {
    context.ThrowIfCancelled();
    std::visit(altered, clause);
  }
  KeepKeyless(altered.schema);

  const uint64_t job_id = context.catalog.NewId();
  CatalogChange change;
  change.SetSchema(table_id, altered.schema);
  if (altered.schema.properties != table->schema->properties) {
    Table changed = *table;
    changed.SetSchema(altered.schema);
    ApplyPartitionPolicy(changed, context.catalog, change, altered.warnings);
  }
  if (altered.name != table->name) change.RenameTable(table_id, altered.name);
  context.catalog.Commit(std::move(change));
  context.warnings = std::move(altered.warnings);
  if (!altered.changes_columns) return;
  context.schema_changes.Add({.id = job_id,
                              .database_id = database_id,
                              .table_id = table_id,
                              .table_name = std::move(altered.name),
                              .start_unix_seconds = start,
                              .finish_unix_seconds = std::time(nullptr)});
}

void Apply(const ast::ReplaceTable& replace, StatementContext& context) {
  const bool swaps = ReadSwapProperty(replace.properties);
  const std::string database = context.OrCurrent(replace.table.database);
  const auto find_ids = [&] {
    const SnapshotPtr snapshot = context.catalog.snapshot();
    return std::pair{snapshot->GetTable(database, replace.table.name)->id,
                     snapshot->GetTable(database, replace.replacement)->id};
  };
  const auto [old_id, new_id] = find_ids();
  if (old_id == new_id) Fail(ErrorCode::kInvalidArgument, "A table cannot replace itself.");
  const TableLock first = Lock(std::min(old_id, new_id), context);
  const TableLock second = Lock(std::max(old_id, new_id), context);
  if (find_ids() != std::pair{old_id, new_id}) {
    Fail(ErrorCode::kConflict, "Table '{}' or '{}' was replaced meanwhile. Nothing was changed.",
         replace.table.name, replace.replacement);
  }

  CatalogChange change;
  if (swaps) {
    // No statement can take the empty name.
    change.RenameTable(old_id, "");
  } else {
    change.DropTable(database, replace.table.name, replace.force);
  }
  change.RenameTable(new_id, replace.table.name);
  if (swaps) change.RenameTable(old_id, replace.replacement);
  context.catalog.Commit(std::move(change));
}

void Answer(const ast::ShowSchemaChanges& show, StatementContext& context, ResultSink& sink) {
  const std::vector<SchemaChange> changes = context.schema_changes.InDatabase(
      context.catalog.snapshot()->GetDatabase(context.OrCurrent(show.database)).id);
  using Cell = ReportCell;
  const auto table_name = [&](size_t row) { return Cell{changes[row].table_name}; };
  const auto table_id = [&](size_t row) { return Cell::Number(changes[row].table_id); };
  const std::vector<ReportColumn> columns = {
      {"JobId", [&](size_t row) { return Cell::Number(changes[row].id); }},
      {"TableName", table_name},
      {"CreateTime", [&](size_t row) { return Cell::Time(changes[row].start_unix_seconds); }},
      {"FinishTime", [&](size_t row) { return Cell::Time(changes[row].finish_unix_seconds); }},
      {"IndexName", table_name},
      {"IndexId", table_id},
      {"OriginIndexId", table_id},
      {"SchemaVersion"},
      {"TransactionId"},
      {"State", Cell{"FINISHED"}},
      {"Msg", Cell{""}},
      {"Progress"},
      {"Timeout"},
  };
  SendReport(columns, changes.size(), show.choice, sink);
}

}  // namespace thetis
