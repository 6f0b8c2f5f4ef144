#pragma once

#include <span>

#include "session/statement_context.h"
#include "sql/statement.h"

// CREATE and DROP of databases and tables.
namespace thetis {

// The empty table that `create` defines, for a CatalogChange to add. `columns` stand for the
// statement's own.
Table BuildTable(const ast::CreateTable& create, std::span<const ast::ColumnDefinition> columns,
                 StatementContext& context);

void Apply(const ast::CreateDatabase& create, StatementContext& context);
void Apply(const ast::DropDatabase& drop, StatementContext& context);
void Apply(const ast::CreateTable& create, StatementContext& context);
void Apply(const ast::CreateTableLike& create, StatementContext& context);
void Apply(const ast::DropTable& drop, StatementContext& context);

}  // namespace thetis
