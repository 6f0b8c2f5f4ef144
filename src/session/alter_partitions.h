#pragma once

#include "session/statement_context.h"
#include "sql/partition_statement.h"

namespace thetis {

// Makes all of the clauses in order, or none.
void Apply(const ast::AlterPartitions& alter, StatementContext& context);

void Apply(const ast::Truncate& truncate, StatementContext& context);

}  // namespace thetis
