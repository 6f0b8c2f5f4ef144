#include "table/row_condition.h"

#include <algorithm>
#include <map>
#include <utility>

namespace thetis {
namespace {

ValueSet Merge(bool is_any, std::span<const ValueSet> sets) {
  return is_any ? ValueSet::UnionOf(sets) : ValueSet::IntersectionOf(sets);
}

}  // namespace

RowCondition::RowCondition(uint32_t column, ValueSet values)
    : column_(column), values_(std::move(values)) {}

RowCondition RowCondition::AllOf(std::vector<RowCondition> operands) {
  return Combine(false, std::move(operands));
}

RowCondition RowCondition::AnyOf(std::vector<RowCondition> operands) {
  return Combine(true, std::move(operands));
}

// The tests of one column become one, which MayHold judges exactly and in one search.
RowCondition RowCondition::Combine(bool is_any, std::vector<RowCondition> operands) {
  RowCondition combined;
  combined.is_any_ = is_any;
  std::map<uint32_t, std::vector<ValueSet>> tests;
  const auto add = [&](RowCondition& operand) {
    if (operand.values_) {
      tests[operand.column_].push_back(*std::move(operand.values_));
    } else {
      combined.operands_.push_back(std::move(operand));
    }
  };
  for (RowCondition& operand : operands) {
    if (!operand.values_ && operand.is_any_ == is_any) {
      std::ranges::for_each(operand.operands_, add);
    } else if (!operand.values_ && operand.operands_.empty()) {
      return std::move(operand);  // FALSE in an AND, or TRUE in an OR.
    } else {
      add(operand);
    }
  }
  for (auto& [column, sets] : tests) {
    combined.operands_.emplace_back(column,
                                    sets.size() == 1 ? std::move(sets[0]) : Merge(is_any, sets));
  }
  if (combined.operands_.size() == 1) return std::move(combined.operands_[0]);
  return combined;
}

ValueSet RowCondition::ValuesOf(uint32_t column) const {
  if (values_) return column == column_ ? *values_ : ValueSet::Everything();
  std::vector<ValueSet> sets;
  sets.reserve(operands_.size());
  for (const RowCondition& operand : operands_) sets.push_back(operand.ValuesOf(column));
  return Merge(is_any_, sets);
}

bool RowCondition::MayHold(std::span<const uint32_t> columns,
                           std::span<const ValueInterval> box) const {
  if (values_) {
    const auto index = static_cast<size_t>(std::ranges::find(columns, column_) - columns.begin());
    return index < box.size() ? values_->Overlaps(box[index]) : !values_->intervals().empty();
  }
  const auto may_hold = [&](const RowCondition& operand) { return operand.MayHold(columns, box); };
  return is_any_ ? std::ranges::any_of(operands_, may_hold)
                 : std::ranges::all_of(operands_, may_hold);
}

}  // namespace thetis
