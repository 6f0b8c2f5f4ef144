#include "query/row_expression_compiler.h"

#include <utility>
#include <vector>

#include "query/executor/kernel_function.h"
#include "query/executor/row_function.h"
#include "query/kernels/number_kernels.h"
#include "query/lowering/expression.h"
#include "query/lowering/syntax.h"
#include "query/no_session.h"

namespace thetis::query {
namespace {

bool IsTryCast(const ast::Expr& expr) {
  const auto* const cast = expr.As<ast::Cast>();
  return cast != nullptr && cast->is_try;
}

RowFunction Bind(Storage& storage, Connection& connection, const ast::Expr& syntax,
                 std::span<const RowExpression::Variable> variables) {
  const NoSession no_session("fields");
  if (HasSubquery(syntax)) no_session.FailDependingOn("a subquery");
  std::vector<ScopeColumn> columns;
  std::vector<Type> types;
  for (const RowExpression::Variable& variable : variables) {
    const size_t index = types.size();
    types.push_back(variable.type);
    columns.push_back({.name = std::string(variable.name), .read = [&variable, index] {
                         return Term(RowFunction::InputNode(index), variable.type);
                       }});
  }
  const Snapshot no_tables;
  Context context(storage, no_tables, no_session);
  const Scope scope{.surroundings = {context}, .columns = columns};
  Term value = ExpressionLowering(scope, {.name = "the expression"}).Lower(syntax);
  if (!AnyExpression(syntax, IsTryCast)) ReplaceKernel(*value.node, kCast, kCheckedCast);
  return {connection.context(), std::move(value.node), types, value.type};
}

class CompiledExpression final : public RowExpression {
 public:
  CompiledExpression(Storage& storage, Executor& executor, const ast::Expr& syntax,
                     std::span<const Variable> variables, const Target& target)
      : connection_(executor),
        function_(Bind(storage, connection_, syntax, variables)),
        target_{.name = target.name, .type = target.type.value_or(function_.type())} {}

  std::span<const size_t> inputs() const override { return function_.used_inputs(); }
  const Type& type() const override { return target_.type; }

  Column Compute(std::span<const Column> inputs, size_t row_count) const override {
    return function_.Compute(inputs, row_count, target_);
  }

 private:
  Connection connection_;
  RowFunction function_;
  ColumnSchema target_;
};

}  // namespace

std::unique_ptr<const RowExpression> CompileRowExpression(
    Storage& storage, Executor& executor, const ast::Expr& syntax,
    std::span<const RowExpression::Variable> variables, const RowExpression::Target& target) {
  return std::make_unique<CompiledExpression>(storage, executor, syntax, variables, target);
}

}  // namespace thetis::query
