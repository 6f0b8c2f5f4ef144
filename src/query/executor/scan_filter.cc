#include "query/executor/scan_filter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <mutex>
#include <numeric>

#include "query/executor/null_analysis.h"
#include "query/executor/vectors.h"
#include "types/store.h"

namespace thetis::query {
namespace {

using duckdb::ExpressionType;
using duckdb::TableFilter;
using duckdb::TableFilterType;

const duckdb::vector<duckdb::unique_ptr<TableFilter>>& ChildrenOf(const TableFilter& conjunction) {
  return static_cast<const duckdb::ConjunctionFilter&>(conjunction).child_filters;
}

ValueRange RangeOfComparison(const duckdb::ConstantFilter& filter) {
  const ExpressionType op = filter.comparison_type;
  const bool is_equal = op == ExpressionType::COMPARE_EQUAL;
  ValueRange range{.admits_null = false};
  if (is_equal || op == ExpressionType::COMPARE_GREATERTHAN ||
      op == ExpressionType::COMPARE_GREATERTHANOREQUALTO) {
    range.min = ToScalar(filter.constant);
  }
  if (is_equal || op == ExpressionType::COMPARE_LESSTHAN ||
      op == ExpressionType::COMPARE_LESSTHANOREQUALTO) {
    range.max = ToScalar(filter.constant);
  }
  return range;
}

ValueRange RangeOfAll(const TableFilter& conjunction) {
  ValueRange all;
  for (const auto& child : ChildrenOf(conjunction)) {
    ValueRange range = RangeOf(*child);
    all.admits_null = all.admits_null && range.admits_null;
    if (range.min && (!all.min || *range.min > *all.min)) all.min = std::move(range.min);
    if (range.max && (!all.max || *range.max < *all.max)) all.max = std::move(range.max);
  }
  return all;
}

ValueRange RangeOfAny(const TableFilter& disjunction) {
  std::optional<ValueRange> any;
  bool admits_null = false;
  for (const auto& child : ChildrenOf(disjunction)) {
    ValueRange range = RangeOf(*child);
    admits_null = admits_null || range.admits_null;
    if (child->filter_type == TableFilterType::IS_NULL) continue;
    if (!any) any = range;
    if (any->min && (!range.min || *range.min < *any->min)) any->min = std::move(range.min);
    if (any->max && (!range.max || *range.max > *any->max)) any->max = std::move(range.max);
  }
  ValueRange range = any.value_or(ValueRange{});
  range.admits_null = admits_null;
  return range;
}

// The sorted values to which `filter` limits its column by an IN list or a chain of OR.
std::optional<std::vector<Scalar>> ListedValues(const TableFilter& filter) {
  std::vector<Scalar> values;
  const auto add = [&](const duckdb::Value& value) {
    std::optional<Scalar> scalar = ToScalar(value);
    if (!scalar) return false;
    values.push_back(*std::move(scalar));
    return true;
  };
  const auto add_equality = [&](const auto& child) {
    if (child->filter_type != TableFilterType::CONSTANT_COMPARISON) return false;
    const auto& comparison = child->template Cast<duckdb::ConstantFilter>();
    return comparison.comparison_type == ExpressionType::COMPARE_EQUAL && add(comparison.constant);
  };
  switch (filter.filter_type) {
    case TableFilterType::IN_FILTER:
      if (!std::ranges::all_of(filter.Cast<duckdb::InFilter>().values, add)) return std::nullopt;
      break;
    case TableFilterType::CONJUNCTION_OR:
      if (!std::ranges::all_of(ChildrenOf(filter), add_equality)) return std::nullopt;
      break;
    case TableFilterType::CONJUNCTION_AND:
      for (const auto& child : ChildrenOf(filter)) {
        if (auto listed = ListedValues(*child)) return listed;
      }
      return std::nullopt;
    case TableFilterType::OPTIONAL_FILTER:
      return ListedValues(*filter.Cast<duckdb::OptionalFilter>().child_filter);
    default:
      return std::nullopt;
  }
  std::ranges::sort(values);
  return values;
}

bool IsDynamic(const TableFilter& filter) {
  switch (filter.filter_type) {
    case TableFilterType::OPTIONAL_FILTER:
      return IsDynamic(*filter.Cast<duckdb::OptionalFilter>().child_filter);
    case TableFilterType::CONJUNCTION_AND:
    case TableFilterType::CONJUNCTION_OR:
      return std::ranges::any_of(ChildrenOf(filter),
                                 [](const auto& child) { return IsDynamic(*child); });
    default:
      return filter.filter_type == TableFilterType::DYNAMIC_FILTER;
  }
}

bool IsDoubleComparison(const TableFilter& filter, const Type& type) {
  return type.id == TypeId::kDouble && filter.filter_type == TableFilterType::CONSTANT_COMPARISON &&
         ToScalar(filter.Cast<duckdb::ConstantFilter>().constant);
}

}  // namespace

std::optional<Scalar> ToScalar(const duckdb::Value& value) {
  const auto floating = [](double number) {
    return std::isnan(number) ? std::nullopt : std::optional<Scalar>(number);
  };
  if (value.IsNull() || value.type().id() == duckdb::LogicalTypeId::BLOB ||
      value.type().IsNested()) {
    return std::nullopt;
  }
  switch (value.type().InternalType()) {
    case duckdb::PhysicalType::BOOL:
      return Int128{value.GetValueUnsafe<bool>() ? 1 : 0};
    case duckdb::PhysicalType::INT8:
      return Int128{value.GetValueUnsafe<int8_t>()};
    case duckdb::PhysicalType::INT16:
      return Int128{value.GetValueUnsafe<int16_t>()};
    case duckdb::PhysicalType::INT32:
      return Int128{value.GetValueUnsafe<int32_t>()};
    case duckdb::PhysicalType::INT64:
      return Int128{value.GetValueUnsafe<int64_t>()};
    case duckdb::PhysicalType::INT128:
      return std::bit_cast<Int128>(value.GetValueUnsafe<duckdb::hugeint_t>());
    case duckdb::PhysicalType::FLOAT:
      return floating(value.GetValueUnsafe<float>());
    case duckdb::PhysicalType::DOUBLE:
      return floating(value.GetValueUnsafe<double>());
    default:
      return duckdb::StringValue::Get(value);
  }
}

ValueRange RangeOf(const TableFilter& filter) {
  switch (filter.filter_type) {
    case TableFilterType::CONSTANT_COMPARISON:
      return RangeOfComparison(filter.Cast<duckdb::ConstantFilter>());
    case TableFilterType::IS_NOT_NULL:
      return {.admits_null = false};
    case TableFilterType::CONJUNCTION_AND:
      return RangeOfAll(filter);
    case TableFilterType::CONJUNCTION_OR:
      return RangeOfAny(filter);
    case TableFilterType::OPTIONAL_FILTER:
      return RangeOf(*filter.Cast<duckdb::OptionalFilter>().child_filter);
    case TableFilterType::IN_FILTER: {
      const auto values = ListedValues(filter);
      if (!values) return {.admits_null = false};
      return {.admits_null = false, .min = values->front(), .max = values->back()};
    }
    case TableFilterType::DYNAMIC_FILTER: {
      const auto& data = filter.Cast<duckdb::DynamicFilter>().filter_data;
      if (!data) return {};
      const std::scoped_lock lock(data->lock);
      return data->initialized ? RangeOfComparison(*data->filter) : ValueRange{};
    }
    case TableFilterType::EXPRESSION_FILTER:
      return {.admits_null = !PropagatesNull(*filter.Cast<duckdb::ExpressionFilter>().expr,
                                             [](const duckdb::Expression&) { return true; })};
    default:
      return {};
  }
}

ScanFilter::ScanFilter(duckdb::ClientContext& context, const TableFilter& filter, const Type& type)
    : filter_(filter),
      state_(duckdb::TableFilterState::Initialize(context, filter)),
      is_dynamic_(IsDynamic(filter)),
      is_double_comparison_(IsDoubleComparison(filter, type)),
      listed_values_(type.id == TypeId::kFloat ? std::nullopt : ListedValues(filter)),
      vector_(ToLogicalType(type), nullptr) {}

std::optional<std::span<const uint32_t>> ScanFilter::Select(const Column& column) {
  if (is_double_comparison_) {
    SelectDoubles(column, filter_.Cast<duckdb::ConstantFilter>());
    return rows_;
  }
  LendColumn(column, vector_);
  duckdb::UnifiedVectorFormat format;
  vector_.ToUnifiedFormat(column.size(), format);
  duckdb::SelectionVector selection;
  duckdb::idx_t count = column.size();
  duckdb::ColumnSegment::FilterSelection(selection, vector_, format, filter_, *state_,
                                         column.size(), count);
  if (count == column.size() && !listed_values_) return std::nullopt;

  rows_.resize(count);
  if (selection.IsSet()) {
    std::copy_n(selection.data(), count, rows_.data());
    // OR yields the rows of one operand after those of another.
    if (!std::ranges::is_sorted(rows_)) std::ranges::sort(rows_);
  } else {
    std::ranges::iota(rows_, 0);
  }
  if (listed_values_) KeepListedValues(column);
  return rows_;
}

void ScanFilter::SelectDoubles(const Column& column, const duckdb::ConstantFilter& comparison) {
  const auto bound = comparison.constant.GetValueUnsafe<double>();
  // Whether values below, at and above the bound pass. NaN is above it.
  std::array<uint8_t, 3> passes{};
  const ExpressionType op = comparison.comparison_type;
  const bool is_unequal = op == ExpressionType::COMPARE_NOTEQUAL;
  const ValueRange range = RangeOfComparison(comparison);
  passes[0] = range.min ? 0 : 1;
  passes[1] = is_unequal || op == ExpressionType::COMPARE_LESSTHAN ||
                      op == ExpressionType::COMPARE_GREATERTHAN
                  ? 0
                  : 1;
  passes[2] = range.max ? 0 : 1;

  const std::span<const double> values = column.values<double>();
  rows_.resize(values.size());
  size_t count = 0;
  for (uint32_t row = 0; row < values.size(); ++row) {
    rows_[count] = row;
    const size_t side =
        2 - static_cast<size_t>(values[row] <= bound) - static_cast<size_t>(values[row] < bound);
    count += column.IsNull(row) ? 0 : passes[side];
  }
  rows_.resize(count);
}

void ScanFilter::KeepListedValues(const Column& column) {
  const auto is_unlisted = [&](uint32_t row) {
    if (column.IsNull(row)) return true;
    if (column.physical() == PhysicalType::kString) {
      return !std::ranges::binary_search(
          *listed_values_, column.GetString(row), {},
          [](const Scalar& value) -> std::string_view { return std::get<std::string>(value); });
    }
    if (column.type().id == TypeId::kDouble) {
      return !std::ranges::binary_search(
          *listed_values_, column.values<double>()[row], {},
          [](const Scalar& value) { return std::get<double>(value); });
    }
    return !std::ranges::binary_search(*listed_values_, LoadUnscaled(column, row), {},
                                       [](const Scalar& value) { return std::get<Int128>(value); });
  };
  rows_.resize(rows_.size() - std::ranges::remove_if(rows_, is_unlisted).size());
}

}  // namespace thetis::query
