#include "session/statement_context.h"

#include "catalog/catalog.h"
#include "query/query_engine.h"
#include "sql/ast.h"

namespace thetis {

std::string StatementContext::OrCurrent(const std::string& named_database) const {
  if (!named_database.empty()) return named_database;
  if (current_database.empty()) {
    Fail(ErrorCode::kNoDatabaseSelected,
         "No database selected. Run USE, or name the database in the statement.");
  }
  return current_database;
}

TablePtr StatementContext::GetTable(const ast::TableName& table) const {
  return catalog.snapshot()->GetTable(OrCurrent(table.database), table.name);
}

void StatementContext::ThrowIfCancelled() const {
  if (runner.cancelled()) Fail(ErrorCode::kCancelled, "The statement was cancelled.");
}

}  // namespace thetis
