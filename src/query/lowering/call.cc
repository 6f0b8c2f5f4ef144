#include <fmt/format.h>

#include "base/error.h"
#include "query/lowering/coercion.h"
#include "query/lowering/expression.h"
#include "query/lowering/functions.h"
#include "query/lowering/grouping.h"

namespace thetis::query {
namespace {

using Kind = Function::Kind;
using BoundKind = ast::FrameBound::Kind;
using duckdb::WindowBoundary;

void CheckArguments(const ast::Call& call, const Function& function) {
  const size_t count = call.arguments.size();
  if (count >= function.min_arguments && count <= function.max_arguments) return;
  std::string expected = std::to_string(function.min_arguments);
  if (function.max_arguments == Function::kAny) {
    expected += " or more";
  } else if (function.max_arguments > function.min_arguments) {
    expected += fmt::format(" to {}", function.max_arguments);
  }
  Fail(ErrorCode::kInvalidArgument, "Wrong number of arguments for {}: it takes {}, and got {}.",
       call.name, expected, count);
}

void CheckForm(const ast::Call& call, const Function& function) {
  if (call.star && call.name != "count") {
    Fail(ErrorCode::kSyntax, "{} does not take *.", call.name);
  }
  if (function.kind != Kind::kAggregate && call.distinct) {
    Fail(ErrorCode::kSyntax, "{} is not an aggregate function, so it takes no DISTINCT.",
         call.name);
  }
  if (!call.order_by.empty() && call.name != "group_concat") {
    Fail(ErrorCode::kSyntax, "{} takes no ORDER BY among its arguments.", call.name);
  }
  if (function.kind == Kind::kScalar && call.over) {
    Fail(ErrorCode::kSyntax, "{} is not an aggregate or window function, so it takes no OVER.",
         call.name);
  }
  if (function.kind == Kind::kWindow && !call.over) {
    Fail(ErrorCode::kSyntax, "{} is a window function and needs an OVER clause.", call.name);
  }
  if (call.over && !call.order_by.empty()) {
    Fail(ErrorCode::kUnsupported,
         "ORDER BY among the arguments of a window function is not supported. Put it inside OVER.");
  }
}

duckdb::vector<duckdb::OrderByNode> LowerOrder(std::span<const ast::OrderItem> keys,
                                               const ExpressionLowering& lowering) {
  duckdb::vector<duckdb::OrderByNode> order;
  for (const ast::OrderItem& key : keys) {
    Term value = lowering.Lower(*key.expr);
    if (!value.constant) order.push_back(SortNode(key, ToSortKey(std::move(value)).node));
  }
  return order;
}

WindowBoundary LowerBound(const ast::FrameBound& bound, bool is_range,
                          const ExpressionLowering& lowering, Node& offset) {
  if (bound.kind == BoundKind::kUnboundedPreceding) return WindowBoundary::UNBOUNDED_PRECEDING;
  if (bound.kind == BoundKind::kUnboundedFollowing) return WindowBoundary::UNBOUNDED_FOLLOWING;
  if (bound.kind == BoundKind::kCurrentRow) {
    return is_range ? WindowBoundary::CURRENT_ROW_RANGE : WindowBoundary::CURRENT_ROW_ROWS;
  }
  if (is_range) {
    Fail(ErrorCode::kUnsupported, "A RANGE frame with an offset is not supported. Use ROWS.");
  }
  const int64_t rows = IntegerOf(lowering.Lower(*bound.offset)).value_or(-1);
  if (rows < 0) {
    Fail(ErrorCode::kInvalidArgument, "The offset of a frame must be a constant, 0 or more.");
  }
  offset = BigIntTerm(rows).node;
  return bound.kind == BoundKind::kPreceding ? WindowBoundary::EXPR_PRECEDING_ROWS
                                             : WindowBoundary::EXPR_FOLLOWING_ROWS;
}

Node WindowNode(const ast::Call& call, std::string name, Nodes arguments,
                const ExpressionLowering& lowering) {
  const duckdb::ExpressionType type = duckdb::WindowExpression::WindowToExpressionType(name);
  auto node =
      duckdb::make_uniq<duckdb::WindowExpression>(type, SYSTEM_CATALOG, DEFAULT_SCHEMA, name);
  if (type == duckdb::ExpressionType::WINDOW_LEAD || type == duckdb::ExpressionType::WINDOW_LAG) {
    node->offset_expr = std::move(arguments[1]);
    node->default_expr = std::move(arguments[2]);
    arguments.resize(1);
  }
  node->children = std::move(arguments);
  node->distinct = call.distinct;
  for (const ast::ExprPtr& key : call.over->partition_by) {
    node->partitions.push_back(ToKey(lowering.Lower(*key)).node);
  }
  node->orders = LowerOrder(call.over->order_by, lowering);
  node->start = WindowBoundary::UNBOUNDED_PRECEDING;
  node->end = WindowBoundary::CURRENT_ROW_RANGE;
  if (const std::optional<ast::Frame>& frame = call.over->frame) {
    if (frame->start.kind > frame->end.kind ||
        frame->start.kind == BoundKind::kUnboundedFollowing ||
        frame->end.kind == BoundKind::kUnboundedPreceding) {
      Fail(ErrorCode::kInvalidArgument, "The frame of {} must start before it ends.", call.name);
    }
    node->start = LowerBound(frame->start, frame->is_range, lowering, node->start_expr);
    node->end = LowerBound(frame->end, frame->is_range, lowering, node->end_expr);
  }
  return node;
}

Node AggregateNode(const ast::Call& call, const std::string& name, Nodes arguments,
                   const ExpressionLowering& lowering) {
  Node node = FunctionNode(name, std::move(arguments));
  auto& aggregate = node->Cast<duckdb::FunctionExpression>();
  aggregate.distinct = call.distinct;
  if (!call.distinct) {
    aggregate.order_bys->orders = LowerOrder(call.order_by, lowering);
    return node;
  }
  // Only the distinct texts are left to sort, so each is read back as the type that it came from.
  for (const ast::OrderItem& key : call.order_by) {
    Term value = lowering.Lower(*key.expr);
    const Type type = value.type.is_variant() ? kString : value.type;
    Term text = Cast(std::move(value), kString);
    if (!text.node->Equals(*aggregate.children.front())) {
      Fail(ErrorCode::kInvalidArgument, "{}(DISTINCT ...) can only be ordered by its own argument.",
           call.name);
    }
    if (!text.constant)
      aggregate.order_bys->orders.push_back(
          SortNode(key, ToSortKey(Cast(std::move(text), type)).node));
  }
  return node;
}

}  // namespace

bool IsAggregate(const ast::Expr& expr) {
  const auto* call = expr.As<ast::Call>();
  if (call == nullptr || call->over) return false;
  const Function* function = FindFunction(call->name);
  return function != nullptr && function->kind == Kind::kAggregate;
}

Term ExpressionLowering::LowerCall(const ast::Call& call, std::string_view text) const {
  const Function* function = FindFunction(call.name);
  if (function == nullptr) Fail(ErrorCode::kUnknownFunction, "Unknown function '{}'.", call.name);
  CheckForm(call, *function);
  CheckArguments(call, *function);
  const bool is_aggregate = function->kind == Kind::kAggregate && !call.over;
  if ((is_aggregate && scope_.grouping == nullptr) || (call.over && !clause_.allows_windows)) {
    Fail(ErrorCode::kInvalidArgument, "The {} function {} cannot be used in {}.",
         is_aggregate ? "aggregate" : "window", call.name, clause_.name);
  }

  const Scope rows = RowScope();
  Clause clause = clause_;
  if (function->kind != Kind::kScalar) {
    clause.name = is_aggregate ? "the arguments of an aggregate" : "a window function";
    clause.allows_windows = false;
    if (clause.aliases != Clause::Aliases::kNone) clause.aliases = Clause::Aliases::kAfterColumns;
  }
  const ExpressionLowering arguments(is_aggregate ? rows : scope_, clause);
  const auto fold = [&](const std::string& name, Terms operands, const Type& type) {
    Nodes nodes = NodesOf(std::move(operands));
    Node node = is_aggregate ? AggregateNode(call, name, std::move(nodes), arguments)
                             : WindowNode(call, name, std::move(nodes), arguments);
    // Without a name, the executor would print the whole call to make one.
    node->SetAlias(ColumnName(text, 0));
    Term result(CastNode(std::move(node), type), type);
    return is_aggregate ? scope_.grouping->AddAggregate(std::move(result), text)
                        : std::move(result);
  };
  return function->rule({.syntax = call,
                         .context = scope_.surroundings.context,
                         .lower = [&](const ast::Expr& expr) { return arguments.Lower(expr); },
                         .fold = std::cref(fold)});
}

}  // namespace thetis::query
