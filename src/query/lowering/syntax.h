#pragma once

#include <functional>

#include "sql/ast.h"

namespace thetis::query {

// Whether `test` holds for `root` or an expression inside it. Subqueries are not entered.
bool AnyExpression(const ast::Expr& root, const std::function<bool(const ast::Expr&)>& test);

bool HasSubquery(const ast::Expr& root);

// False only for a query that plainly reads none, such as SELECT @@version.
bool MayReadTables(const ast::Query& query);

}  // namespace thetis::query
