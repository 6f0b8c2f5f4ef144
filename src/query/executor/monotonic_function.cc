#include "query/executor/monotonic_function.h"

#include <algorithm>
#include <array>
#include <exception>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "query/executor/kernel_function.h"
#include "query/executor/scan_filter.h"
#include "query/executor/vectors.h"
#include "query/kernels/number_kernels.h"
#include "query/kernels/time_kernels.h"
#include "types/datetime.h"
#include "types/number.h"
#include "types/store.h"

namespace thetis::query {
namespace {

using duckdb::Expression;
using duckdb::ExpressionClass;
using duckdb::LogicalType;
using Kind = BoundValue::Kind;

bool IsConstant(const duckdb::unique_ptr<Expression>& expression) {
  return expression->GetExpressionClass() == ExpressionClass::BOUND_CONSTANT;
}

bool CastKeepsOrder(const LogicalType& from, const LogicalType& to) {
  if (from.IsTemporal()) return to.IsTemporal() || to.IsNumeric();
  return (from.IsNumeric() || from == LogicalType::BOOLEAN) && to.IsNumeric();
}

// Whether the result never falls as argument `index` rises and the others stay.
bool RisesWith(const duckdb::BoundFunctionExpression& call, size_t index) {
  using Argument = std::pair<std::string_view, size_t>;
  static constexpr auto kRising = std::to_array<Argument>({{"+", 0},
                                                           {"+", 1},
                                                           {"ceil", 0},
                                                           {"date_trunc", 1},
                                                           {"floor", 0},
                                                           {"round", 0},
                                                           {"year", 0}});
  const Kernel* kernel = KernelOf(call);
  if (kernel == nullptr) {
    if (call.function.name == "-") return call.children.size() == 2 && index == 0;
    return std::ranges::contains(kRising, Argument(call.function.name, index));
  }
  if (index != kFirstKernelArgument) return false;
  const LogicalType& type = call.children[index]->return_type;
  // A month after late on January 30 is later than a month after early on January 31.
  if (kernel == &kAddMonths) return type == LogicalType::DATE;
  return kernel == &kAddMicros || (kernel == &kCast && CastKeepsOrder(type, call.return_type));
}

// The least and the greatest value of a type, if it is a number or a time held as an integer.
std::optional<std::pair<Int128, Int128>> DomainOf(const Type& type) {
  if (type.is_temporal()) {
    const int64_t unit = type.id == TypeId::kDate ? kMicrosPerDay : 1;
    return std::pair(kMinMicros / unit, (kEndMicros / unit) - 1);
  }
  if (type.id == TypeId::kBoolean) return std::pair(0, 1);
  if (type.id == TypeId::kDecimal) {
    const auto max = PowerOfTen(type.precision) - 1;
    return std::pair(-max, max);
  }
  if (!type.is_integer()) return std::nullopt;
  const Int128 max = std::numeric_limits<Int128>::max() >> (128 - (8 * WidthOf(type.physical())));
  return std::pair(-max - 1, max);
}

class Inverter {
 public:
  Inverter(duckdb::ClientContext& context, const Expression& function, const Type& type,
           std::pair<Int128, Int128> domain)
      : function_(OverOneReference(function)),
        executor_(context, *function_),
        domain_(std::move(domain)),
        argument_(type) {
    argument_.AddRow();
    input_.data.emplace_back(ToLogicalType(type), nullptr);
    input_.SetCardinality(1);
  }

  // The least argument whose result is `bound` or more. Nothing if that is not known.
  std::optional<BoundValue> Invert(const BoundValue& bound) {
    if (bound.kind != Kind::kValue || bound == ValueInterval::NotNull().low) return bound;
    auto [low, high] = domain_;
    while (true) {
      const Int128 middle = low + static_cast<Int128>((static_cast<UInt128>(high) - low) / 2);
      const std::optional<Scalar> result = Apply(middle);
      if (!result) return std::nullopt;
      if (*result >= bound.value) {
        if (low == high) return BoundValue{Kind::kValue, middle};
        high = middle;
      } else {
        if (low == high) return BoundValue{.kind = Kind::kMax};
        low = middle + 1;
      }
    }
  }

 private:
  static duckdb::unique_ptr<Expression> OverOneReference(const Expression& function) {
    duckdb::unique_ptr<Expression> copy = function.Copy();
    duckdb::ExpressionIterator::VisitExpressionMutable<duckdb::BoundColumnRefExpression>(
        copy, [](const Expression& column, duckdb::unique_ptr<Expression>& slot) {
          slot = duckdb::make_uniq<duckdb::BoundReferenceExpression>(column.return_type, 0);
        });
    return copy;
  }

  // Nothing where the function is NULL or overflows, which says nothing of its order.
  std::optional<Scalar> Apply(Int128 argument) {
    StoreUnscaled(argument_, 0, argument);
    LendColumn(argument_, input_.data[0]);
    duckdb::Vector result(function_->return_type, 1);
    try {
      executor_.ExecuteExpression(input_, result);
    } catch (const duckdb::InterruptException&) {
      throw;
    } catch (const std::exception&) {
      return std::nullopt;
    }
    return ToScalar(result.GetValue(0));
  }

  duckdb::unique_ptr<Expression> function_;
  duckdb::ExpressionExecutor executor_;
  std::pair<Int128, Int128> domain_;
  Column argument_;
  duckdb::DataChunk input_;
};

}  // namespace

const Expression* FindMonotonicInput(const Expression& expression) {
  switch (expression.GetExpressionClass()) {
    case ExpressionClass::BOUND_COLUMN_REF:
      return &expression;
    case ExpressionClass::BOUND_CAST: {
      const Expression& operand = *expression.Cast<duckdb::BoundCastExpression>().child;
      return CastKeepsOrder(operand.return_type, expression.return_type)
                 ? FindMonotonicInput(operand)
                 : nullptr;
    }
    case ExpressionClass::BOUND_FUNCTION: {
      const auto& call = expression.Cast<duckdb::BoundFunctionExpression>();
      const auto varying = std::ranges::find_if_not(call.children, IsConstant);
      const bool is_monotonic = varying != call.children.end() &&
                                std::all_of(varying + 1, call.children.end(), IsConstant) &&
                                RisesWith(call, varying - call.children.begin());
      return is_monotonic ? FindMonotonicInput(**varying) : nullptr;
    }
    default:
      return nullptr;
  }
}

ValueSet Preimage(duckdb::ClientContext& context, const Expression& function, const Type& type,
                  const ValueSet& results) {
  // Each interval takes two binary searches. Of more, only the outer ends are inverted.
  constexpr size_t kMaxIntervals = 64;
  const ValueInterval not_null = ValueInterval::NotNull();
  const auto domain = DomainOf(type);
  if (!domain) return ValueSet({not_null});

  std::vector<ValueInterval> intervals(results.intervals().begin(), results.intervals().end());
  if (intervals.size() > kMaxIntervals)
    intervals = {{intervals.front().low, intervals.back().high}};
  Inverter inverter(context, function, type, *domain);
  for (ValueInterval& interval : intervals) {
    interval = {inverter.Invert(interval.low).value_or(not_null.low),
                inverter.Invert(interval.high).value_or(not_null.high)};
  }
  return ValueSet(std::move(intervals));
}

}  // namespace thetis::query
