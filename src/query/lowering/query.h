#pragma once

#include <span>

#include "query/lowering/relation.h"
#include "sql/ast.h"
#include "sql/write_statement.h"

// Lowering resolves the names in our syntax tree, applies Doris's typing rules, and yields the
// executor's parsed nodes with every conversion spelled out, so that none of its own rules applies.
namespace thetis::query {

Relation LowerQuery(const ast::Query& query, const Surroundings& surroundings);

// One row with a column for each expression, none of which may name a column.
Relation LowerRow(std::span<const ast::Expr* const> expressions, Context& context);

// The matched rows of an UPDATE or a DELETE, with a column for each expression.
Relation LowerMatchedRows(const ast::MatchedRows& rows,
                          std::span<const ast::Expr* const> expressions, Context& context);

}  // namespace thetis::query
