#include "query/executor/optimizer.h"

#include <algorithm>
#include <utility>

#include "query/executor/errors.h"
#include "query/executor/late_fetch.h"
#include "query/executor/optimizer_guards.h"
#include "query/executor/plan_rules.h"

namespace thetis::query {
namespace {

using duckdb::LogicalOperator;
using duckdb::LogicalOperatorType;
using Operator = duckdb::unique_ptr<LogicalOperator>;

// The optimizer turns a long IN list into a join.
bool HasInList(const duckdb::Expression& expression) {
  const duckdb::ExpressionType type = expression.GetExpressionType();
  bool found =
      type == duckdb::ExpressionType::COMPARE_IN || type == duckdb::ExpressionType::COMPARE_NOT_IN;
  duckdb::ExpressionIterator::EnumerateChildren(
      expression, [&](const duckdb::Expression& child) { found = found || HasInList(child); });
  return found;
}

// Whether `op` only filters, projects and totals the rows of one scan.
bool IsPlainScan(const LogicalOperator& op) {
  switch (op.type) {
    case LogicalOperatorType::LOGICAL_GET:
    case LogicalOperatorType::LOGICAL_DUMMY_SCAN:
      return true;
    case LogicalOperatorType::LOGICAL_AGGREGATE_AND_GROUP_BY:
      if (!op.Cast<duckdb::LogicalAggregate>().groups.empty()) return false;
      [[fallthrough]];
    case LogicalOperatorType::LOGICAL_PROJECTION:
    case LogicalOperatorType::LOGICAL_FILTER:
      return std::ranges::none_of(op.expressions, [](const auto& e) { return HasInList(*e); }) &&
             IsPlainScan(*op.children[0]);
    default:
      return false;
  }
}

// Those of the optimizer's thirty passes that can improve a plain scan, in its own order.
Operator OptimizePlainScan(duckdb::Optimizer& optimizer, Operator plan) {
  optimizer.rewriter.VisitOperator(*plan);
  plan = duckdb::FilterPushdown(optimizer).Rewrite(std::move(plan));
  plan = duckdb::RegexRangeFilter().Rewrite(std::move(plan));
  duckdb::RemoveUnusedColumns(optimizer).VisitOperator(*plan);
  duckdb::CommonSubExpressionOptimizer(optimizer.binder).VisitOperator(*plan);
  duckdb::CommonAggregateOptimizer().VisitOperator(*plan);
  return duckdb::ExpressionHeuristics(optimizer).Rewrite(std::move(plan));
}

}  // namespace

Operator Optimize(duckdb::Binder& binder, Operator plan) {
  duckdb::Optimizer optimizer(binder, binder.context);
  CarryErrors([&] { GuardOptimizer(optimizer, *plan); });
  if (IsPlainScan(*plan)) {
    plan = OptimizePlainScan(optimizer, std::move(plan));
  } else {
    plan = optimizer.Optimize(std::move(plan));
    FetchLateAfterSorts(optimizer, plan);
  }
  ApplyPlanRules(*plan);
  return plan;
}

}  // namespace thetis::query
