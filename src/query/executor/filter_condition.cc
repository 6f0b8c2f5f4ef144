#include "query/executor/filter_condition.h"

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "query/executor/monotonic_function.h"
#include "query/executor/scan_filter.h"

namespace thetis::query {
namespace {

using duckdb::Expression;
using duckdb::ExpressionClass;
using duckdb::ExpressionType;

// Nothing unless `item` is a constant that can be ordered among the values of `operand`.
std::optional<BoundValue> ConstantOf(const Expression& item, const Expression& operand) {
  if (item.GetExpressionClass() != ExpressionClass::BOUND_CONSTANT) return std::nullopt;
  const duckdb::Value& value = item.Cast<duckdb::BoundConstantExpression>().value;
  if (value.IsNull()) return BoundValue();
  std::optional<Scalar> scalar = ToScalar(value);
  if (!scalar || value.type() != operand.return_type) return std::nullopt;
  return BoundValue{BoundValue::Kind::kValue, *std::move(scalar)};
}

// The values for which `op` with `constant` is true, where NULL counts as the lowest.
ValueSet Satisfying(ExpressionType op, const BoundValue& constant) {
  switch (op) {
    case ExpressionType::COMPARE_LESSTHAN:
      return ValueSet({ValueInterval::Below(constant)});
    case ExpressionType::COMPARE_LESSTHANOREQUALTO:
      return ValueSet({ValueInterval::Above(constant)}).Complement();
    case ExpressionType::COMPARE_GREATERTHAN:
      return ValueSet({ValueInterval::Above(constant)});
    case ExpressionType::COMPARE_GREATERTHANOREQUALTO:
      return ValueSet({ValueInterval::From(constant)});
    case ExpressionType::COMPARE_EQUAL:
    case ExpressionType::COMPARE_NOT_DISTINCT_FROM:
      return ValueSet({ValueInterval::Only(constant)});
    default:
      return ValueSet({ValueInterval::Only(constant)}).Complement();
  }
}

// NOT is pushed down to the tests: each method describes the rows for which an expression is
// `truth`, and so never those for which it is NULL.
class Translator {
 public:
  Translator(duckdb::ClientContext& context, const TableSchema& schema,
             const ColumnResolver& resolve)
      : context_(context), schema_(schema), resolve_(resolve) {}

  RowCondition Where(const Expression& filter, bool truth) const {
    const ExpressionType op = filter.GetExpressionType();
    switch (filter.GetExpressionClass()) {
      case ExpressionClass::BOUND_CONJUNCTION: {
        std::vector<RowCondition> operands;
        for (const auto& operand : filter.Cast<duckdb::BoundConjunctionExpression>().children) {
          operands.push_back(Where(*operand, truth));
        }
        return Join(op == ExpressionType::CONJUNCTION_AND, std::move(operands), truth);
      }
      case ExpressionClass::BOUND_BETWEEN: {
        const auto& range = filter.Cast<duckdb::BoundBetweenExpression>();
        return Join(true,
                    {Compare(range.LowerComparisonType(), *range.input, *range.lower, truth),
                     Compare(range.UpperComparisonType(), *range.input, *range.upper, truth)},
                    truth);
      }
      case ExpressionClass::BOUND_COMPARISON: {
        const auto& sides = filter.Cast<duckdb::BoundComparisonExpression>();
        return sides.left->GetExpressionClass() == ExpressionClass::BOUND_CONSTANT
                   ? Compare(duckdb::FlipComparisonExpression(op), *sides.right, *sides.left, truth)
                   : Compare(op, *sides.left, *sides.right, truth);
      }
      case ExpressionClass::BOUND_OPERATOR:
        return Operator(filter.Cast<duckdb::BoundOperatorExpression>(), truth);
      case ExpressionClass::BOUND_CONSTANT: {
        const duckdb::Value& value = filter.Cast<duckdb::BoundConstantExpression>().value;
        return !value.IsNull() && value.GetValue<bool>() == truth ? RowCondition() : Never();
      }
      default:
        return Test(filter, ValueSet({ValueInterval::Only({BoundValue::Kind::kValue, Int128{1}})}),
                    truth, false);
    }
  }

 private:
  static RowCondition Never() { return RowCondition::AnyOf({}); }

  static RowCondition Join(bool is_and, std::vector<RowCondition> operands, bool truth) {
    return is_and == truth ? RowCondition::AllOf(std::move(operands))
                           : RowCondition::AnyOf(std::move(operands));
  }

  RowCondition Operator(const duckdb::BoundOperatorExpression& filter, bool truth) const {
    const ExpressionType op = filter.GetExpressionType();
    switch (op) {
      case ExpressionType::OPERATOR_NOT:
        return Where(*filter.children[0], !truth);
      case ExpressionType::OPERATOR_IS_NULL:
      case ExpressionType::OPERATOR_IS_NOT_NULL:
        return Test(*filter.children[0], ValueSet({ValueInterval::NotNull()}),
                    truth == (op == ExpressionType::OPERATOR_IS_NOT_NULL), true);
      case ExpressionType::COMPARE_IN:
      case ExpressionType::COMPARE_NOT_IN:
        return In(filter.children, truth == (op == ExpressionType::COMPARE_IN));
      default:
        return {};
    }
  }

  RowCondition In(std::span<const duckdb::unique_ptr<Expression>> operands, bool truth) const {
    const Expression& operand = *operands.front();
    if (!FindColumn(operand)) return {};
    std::vector<ValueInterval> listed;
    for (const auto& item : operands.subspan(1)) {
      const std::optional<BoundValue> value = ConstantOf(*item, operand);
      if (!value) return {};
      if (value->kind == BoundValue::Kind::kNull && !truth) return Never();
      listed.push_back(ValueInterval::Only(*value));
    }
    return Test(operand, ValueSet(std::move(listed)), truth, false);
  }

  RowCondition Compare(ExpressionType op, const Expression& operand, const Expression& other,
                       bool truth) const {
    const bool is_null_safe = op == ExpressionType::COMPARE_DISTINCT_FROM ||
                              op == ExpressionType::COMPARE_NOT_DISTINCT_FROM;
    const std::optional<BoundValue> constant = ConstantOf(other, operand);
    if (!constant || !FindColumn(operand)) return {};
    if (constant->kind == BoundValue::Kind::kNull && !is_null_safe) return Never();
    return Test(operand, Satisfying(op, *constant), truth, is_null_safe);
  }

  // For a test that is true where `operand` is in `values` and false where it is not. Unless it is
  // null-safe, it is NULL where `operand` is.
  RowCondition Test(const Expression& operand, ValueSet values, bool truth,
                    bool is_null_safe) const {
    const std::optional<uint32_t> column = FindColumn(operand);
    if (!column) return {};
    if (!truth) values = values.Complement();
    if (!is_null_safe && values.Contains(BoundValue())) {
      values = ValueSet::IntersectionOf(
          std::array{std::move(values), ValueSet({ValueInterval::NotNull()})});
    }
    if (operand.GetExpressionClass() == ExpressionClass::BOUND_COLUMN_REF) {
      return {*column, std::move(values)};
    }
    // A cast may give NULL for values anywhere in the column's order.
    if (values.Contains(BoundValue())) return {};
    return {*column, Preimage(context_, operand, schema_.columns[*column].type, values)};
  }

  std::optional<uint32_t> FindColumn(const Expression& operand) const {
    const Expression* input = FindMonotonicInput(operand);
    if (input == nullptr) return std::nullopt;
    return resolve_(input->Cast<duckdb::BoundColumnRefExpression>().binding);
  }

  duckdb::ClientContext& context_;
  const TableSchema& schema_;
  const ColumnResolver& resolve_;
};

}  // namespace

RowCondition ConditionOf(duckdb::ClientContext& context, const Expression& filter,
                         const TableSchema& schema, const ColumnResolver& resolve) {
  return Translator(context, schema, resolve).Where(filter, true);
}

}  // namespace thetis::query
