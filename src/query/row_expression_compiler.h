#pragma once

#include <memory>
#include <span>

#include "query/executor/executor.h"
#include "query/row_expression.h"
#include "sql/ast.h"

namespace thetis {
class Storage;
}

namespace thetis::query {

// As QueryEngine::Compile.
std::unique_ptr<const RowExpression> CompileRowExpression(
    Storage& storage, Executor& executor, const ast::Expr& syntax,
    std::span<const RowExpression::Variable> variables, const RowExpression::Target& target);

}  // namespace thetis::query
