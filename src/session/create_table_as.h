#pragma once

#include "session/statement_context.h"
#include "sql/statement.h"

namespace thetis {

// Makes the table and its rows in one commit.
StatementResult Apply(const ast::CreateTableAs& create, StatementContext& context);

}  // namespace thetis
