#pragma once

#include "session/statement_context.h"
#include "sql/write_statement.h"

// UPDATE and DELETE, on every model. Each deletes the rows that it matches, by their ids, and adds
// whatever takes their place in the same write.
namespace thetis {

StatementResult Apply(const ast::Update& update, StatementContext& context);
StatementResult Apply(const ast::Delete& deletion, StatementContext& context);

}  // namespace thetis
