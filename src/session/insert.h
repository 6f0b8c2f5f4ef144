#pragma once

#include "session/statement_context.h"
#include "sql/write_statement.h"

namespace thetis {

class StatementWrite;

// INSERT INTO and INSERT OVERWRITE.
StatementResult Apply(const ast::Insert& insert, StatementContext& context);

// Writes the rows of `query` to the default columns of `table`, and finishes `write`.
StatementResult InsertQuery(const ast::Query& query, const Snapshot& snapshot,
                            const TablePtr& table, StatementWrite& write,
                            StatementContext& context);

}  // namespace thetis
