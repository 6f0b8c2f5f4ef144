#include "query/executor/expression_text.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include <duckdb/planner/filter/struct_filter.hpp>
#include <span>
#include <vector>

#include "base/error.h"
#include "query/executor/kernel_function.h"
#include "query/executor/nodes.h"
#include "query/executor/vectors.h"
#include "query/executor/wide_sum.h"

namespace thetis::query {
namespace {

using duckdb::Expression;
using duckdb::ExpressionClass;
using duckdb::ExpressionType;

std::string ValueText(const duckdb::Value& value) {
  if (value.IsNull()) return "NULL";
  if (value.type().id() == duckdb::LogicalTypeId::BLOB || value.type().IsNested()) {
    return "constant";
  }
  if (const auto address = AddressText(value)) return absl::StrCat("'", *address, "'");
  const bool is_bare = value.type().IsNumeric() || value.type() == duckdb::LogicalType::BOOLEAN;
  return is_bare ? value.ToString() : absl::StrCat("'", Excerpt(value.ToString()), "'");
}

std::vector<std::string> OperandTexts(const Expression& expression) {
  std::vector<std::string> texts;
  duckdb::ExpressionIterator::EnumerateChildren(
      expression, [&](const Expression& child) { texts.push_back(ExpressionText(child)); });
  return texts;
}

std::string CallText(std::string_view name, std::span<const std::string> arguments) {
  return absl::StrCat(name, "(", absl::StrJoin(arguments, ", "), ")");
}

std::string AggregateText(const duckdb::BoundAggregateExpression& call,
                          std::vector<std::string> operands) {
  const std::string& name = call.function.name;
  if (name == "count_star") return "count(*)";
  if (call.IsDistinct()) operands[0].insert(0, "DISTINCT ");
  if (name == "string_agg") return CallText("group_concat", operands);
  if (name == "sum_no_overflow" || name == kWideSum) return CallText("sum", operands);
  if (name == kWideAvg) return CallText("avg", operands);
  if (name == "arg_min" || name == "arg_max") {
    return CallText(absl::StripPrefix(name, "arg_"), std::span(operands).first(1));
  }
  const bool picks_a_row = name == "first" || name.starts_with("arg_");
  return CallText(picks_a_row ? "any_value" : name, operands);
}

// For an expression that typing or the optimizer made, which has no text of its own.
std::string UnnamedText(const Expression& expression) {
  const std::vector<std::string> operands = OperandTexts(expression);
  if (expression.GetExpressionClass() == ExpressionClass::BOUND_CAST) return operands[0];
  if (expression.GetExpressionClass() == ExpressionClass::BOUND_AGGREGATE) {
    return AggregateText(expression.Cast<duckdb::BoundAggregateExpression>(), operands);
  }
  if (expression.GetExpressionClass() == ExpressionClass::BOUND_FUNCTION) {
    if (const Kernel* kernel = KernelOf(expression.Cast<duckdb::BoundFunctionExpression>())) {
      return CallText(kernel->name, std::span(operands).subspan(kFirstKernelArgument));
    }
  }
  return operands.empty() ? "value" : CallText("function of ", operands);
}

}  // namespace

std::string ComparisonText(ExpressionType op, const Expression& left, const Expression& right) {
  const std::string symbol = op == ExpressionType::COMPARE_NOT_DISTINCT_FROM
                                 ? "<=>"
                                 : duckdb::ExpressionTypeToOperator(op);
  return absl::StrCat(ExpressionText(left), " ", symbol, " ", ExpressionText(right));
}

std::string ExpressionText(const Expression& expression) {
  const ExpressionType type = expression.GetExpressionType();
  if (expression.GetExpressionClass() == ExpressionClass::BOUND_COMPARISON) {
    const auto& comparison = expression.Cast<duckdb::BoundComparisonExpression>();
    return ComparisonText(type, *comparison.left, *comparison.right);
  }
  switch (type) {
    case ExpressionType::VALUE_CONSTANT:
      return ValueText(expression.Cast<duckdb::BoundConstantExpression>().value);
    case ExpressionType::CONJUNCTION_AND:
      return absl::StrJoin(OperandTexts(expression), " AND ");
    case ExpressionType::CONJUNCTION_OR:
      return absl::StrCat("(", absl::StrJoin(OperandTexts(expression), " OR "), ")");
    case ExpressionType::OPERATOR_NOT:
      return CallText("NOT ", OperandTexts(expression));
    case ExpressionType::OPERATOR_IS_NULL:
      return OperandTexts(expression)[0] + " IS NULL";
    case ExpressionType::OPERATOR_IS_NOT_NULL:
      return OperandTexts(expression)[0] + " IS NOT NULL";
    case ExpressionType::COMPARE_IN: {
      const std::vector<std::string> operands = OperandTexts(expression);
      return operands[0] + Excerpt(CallText(" IN ", std::span(operands).subspan(1)));
    }
    case ExpressionType::COMPARE_BETWEEN: {
      const auto& between = expression.Cast<duckdb::BoundBetweenExpression>();
      return absl::StrCat(
          ComparisonText(between.LowerComparisonType(), *between.input, *between.lower), " AND ",
          ComparisonText(between.UpperComparisonType(), *between.input, *between.upper));
    }
    default:
      if (auto label = LabelOf(expression.GetAlias())) return *std::move(label);
      return UnnamedText(expression);
  }
}

std::string FilterText(const duckdb::TableFilter& filter, const std::string& column) {
  using duckdb::TableFilterType;
  switch (filter.filter_type) {
    case TableFilterType::OPTIONAL_FILTER:
      return FilterText(*filter.Cast<duckdb::OptionalFilter>().child_filter, column);
    case TableFilterType::STRUCT_EXTRACT: {
      const auto& field = filter.Cast<duckdb::StructFilter>();
      const std::string label = absl::StrCat("struct_element(", LabelOf(column).value_or(column),
                                             ", ", field.child_idx + 1, ")");
      return FilterText(*field.child_filter, ColumnName(label, 0));
    }
    case TableFilterType::DYNAMIC_FILTER:
      return absl::StrCat(LabelOf(column).value_or(column), " within the top rows so far");
    case TableFilterType::CONJUNCTION_AND:
    case TableFilterType::CONJUNCTION_OR: {
      std::vector<std::string> texts;
      for (const auto& child :
           static_cast<const duckdb::ConjunctionFilter&>(filter).child_filters) {
        texts.push_back(FilterText(*child, column));
      }
      return filter.filter_type == TableFilterType::CONJUNCTION_AND
                 ? absl::StrJoin(texts, " AND ")
                 : absl::StrCat("(", absl::StrJoin(texts, " OR "), ")");
    }
    default:
      return ExpressionText(*filter.ToExpression(
          duckdb::BoundReferenceExpression(column, duckdb::LogicalType::ANY, 0)));
  }
}

}  // namespace thetis::query
