#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "table/value_set.h"

namespace thetis {

// What is known of the rows that pass a filter: AND and OR over tests of single columns, which are
// named by their index in the table. It may admit more rows than the filter does, never fewer.
class RowCondition {
 public:
  // Admits every row.
  RowCondition() = default;
  RowCondition(uint32_t column, ValueSet values);
  static RowCondition AllOf(std::vector<RowCondition> operands);
  static RowCondition AnyOf(std::vector<RowCondition> operands);

  bool operator==(const RowCondition&) const = default;

  // The values that `column` may have in a row that passes.
  ValueSet ValuesOf(uint32_t column) const;
  // Whether a row may pass in which the first of `columns` lie in `box`, an interval for each.
  bool MayHold(std::span<const uint32_t> columns, std::span<const ValueInterval> box) const;

 private:
  static RowCondition Combine(bool is_any, std::vector<RowCondition> operands);

  // A test has these two, and AND or OR has the others.
  uint32_t column_ = 0;
  std::optional<ValueSet> values_;
  bool is_any_ = false;
  std::vector<RowCondition> operands_;
};

}  // namespace thetis
