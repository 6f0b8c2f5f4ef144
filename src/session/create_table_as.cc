#include "session/create_table_as.h"

#include <absl/strings/match.h>

#include <memory>
#include <utility>
#include <vector>

#include "query/query_engine.h"
#include "session/create_drop.h"
#include "session/insert.h"
#include "session/statement_write.h"
#include "sql/limits.h"
#include "types/nested_type.h"

namespace thetis {
namespace {

// An AUTO RANGE has no partition for NULL.
bool MustBeNotNull(const ast::CreateTable& definition, std::string_view column) {
  return definition.partition_by && definition.partition_by->truncation_unit &&
         absl::EqualsIgnoreCase(definition.partition_by->columns.front(), column);
}

std::vector<ast::ColumnDefinition> DefineColumns(const ast::CreateTableAs& create,
                                                 std::span<const ResultColumn> results) {
  const std::vector<std::string>& names = create.column_names;
  if (!names.empty() && names.size() != results.size()) {
    Fail(ErrorCode::kInvalidArgument, "CREATE TABLE names {} columns, but its query has {}.",
         names.size(), results.size());
  }
  std::vector<ast::ColumnDefinition> columns;
  for (size_t i = 0; i < results.size(); ++i) {
    const std::string& name = names.empty() ? results[i].name : names[i];
    if (name.empty() || name.size() > kMaxNameBytes || name.contains('\0')) {
      Fail(ErrorCode::kInvalidArgument, "'{}' cannot be the name of a column. Give it an alias.",
           Excerpt(name));
    }
    columns.push_back({.name = name,
                       .type = FullyTyped(results[i].type),
                       .nullable = !MustBeNotNull(create.definition, name)});
  }
  return columns;
}

StatementResult Create(const ast::CreateTableAs& create, StatementContext& context) {
  const ast::TableName& name = create.definition.table;
  const std::string database = context.OrCurrent(name.database);
  const SnapshotPtr snapshot = context.catalog.snapshot();
  // The commit checks this too, but only after the query has run.
  if (snapshot->GetDatabase(database).tables.contains(name.name)) {
    Fail(ErrorCode::kTableExists, "Table '{}' already exists in database '{}'.", name.name,
         database);
  }
  const auto columns =
      DefineColumns(create, context.runner.Describe(*create.query, *snapshot).columns);
  const auto table = std::make_shared<const Table>(BuildTable(create.definition, columns, context));
  StatementWrite write(context, database, std::nullopt);
  write.CreateTable(table);
  return InsertQuery(*create.query, *snapshot, table, write, context);
}

}  // namespace

StatementResult Apply(const ast::CreateTableAs& create, StatementContext& context) {
  StatementResult result;
  Tolerate(create.definition.if_not_exists, ErrorCode::kTableExists,
           [&] { result = Create(create, context); });
  return result;
}

}  // namespace thetis
