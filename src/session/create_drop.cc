#include "session/create_drop.h"

#include <utility>

#include "catalog/catalog.h"
#include "session/partition_builder.h"
#include "session/partition_plan.h"
#include "session/schema_builder.h"
#include "table/write_rules.h"

namespace thetis {
namespace {

void AddTable(const std::string& database, const Table& table, bool if_not_exists,
              Catalog& catalog) {
  CatalogChange change;
  change.CreateTable(database, table);
  Tolerate(if_not_exists, ErrorCode::kTableExists, [&] { catalog.Commit(std::move(change)); });
}

Table CopyWithoutRows(const Table& original, const std::string& name, Catalog& catalog) {
  TableSchema schema = *original.schema;
  for (ColumnSchema& column : schema.columns) column.history = {};
  Table table = catalog.NewTable(name, std::move(schema));
  if (!table.partitions.empty()) return table;
  for (const PartitionPtr& partition : original.partitions) {
    table.partitions.push_back(
        catalog.NewPartition(partition->name, *partition->bounds, partition->tablets.size()));
  }
  return table;
}

}  // namespace

Table BuildTable(const ast::CreateTable& create, std::span<const ast::ColumnDefinition> columns,
                 StatementContext& context) {
  Table table =
      context.catalog.NewTable(create.table.name, BuildSchema(create, columns, context.warnings));
  // For its checks.
  CompileGeneratedColumns(context.storage, table);
  if (create.partition_by) {
    AddDefinedPartitions(*create.partition_by, context.catalog, table, context.warnings);
  }
  ApplyPartitionPolicy(table, context.catalog, context.warnings);
  return table;
}

void Apply(const ast::CreateDatabase& create, StatementContext& context) {
  Tolerate(create.if_not_exists, ErrorCode::kDatabaseExists,
           [&] { context.catalog.CreateDatabase(create.name); });
}

void Apply(const ast::DropDatabase& drop, StatementContext& context) {
  Tolerate(drop.if_exists, ErrorCode::kUnknownDatabase,
           [&] { context.catalog.DropDatabase(drop.name, drop.force); });
  if (drop.name == context.current_database) context.current_database.clear();
}

void Apply(const ast::CreateTable& create, StatementContext& context) {
  const std::string database = context.OrCurrent(create.table.database);
  AddTable(database, BuildTable(create, create.columns, context), create.if_not_exists,
           context.catalog);
}

void Apply(const ast::CreateTableLike& create, StatementContext& context) {
  const std::string database = context.OrCurrent(create.table.database);
  const TablePtr original = context.GetTable(create.original);
  AddTable(database, CopyWithoutRows(*original, create.table.name, context.catalog),
           create.if_not_exists, context.catalog);
}

void Apply(const ast::DropTable& drop, StatementContext& context) {
  Tolerate(drop.if_exists, ErrorCode::kUnknownTable, [&] {
    context.catalog.DropTable(context.OrCurrent(drop.table.database), drop.table.name, drop.force);
  });
}

}  // namespace thetis
