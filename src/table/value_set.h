#pragma once

#include <span>
#include <vector>

#include "catalog/partition_bounds.h"

namespace thetis {

// The values of a column from `low` up to, but without, `high`. NULL is the lowest value.
struct ValueInterval {
  static ValueInterval NotNull() { return Above({}); }
  static ValueInterval Only(const BoundValue& value);
  static ValueInterval Below(const BoundValue& value);
  static ValueInterval From(const BoundValue& value);
  static ValueInterval Above(const BoundValue& value);

  bool operator==(const ValueInterval&) const = default;
  bool empty() const { return !(low < high); }

  BoundValue low;
  BoundValue high{.kind = BoundValue::Kind::kMax};
};

// Any set of one column's values.
class ValueSet {
 public:
  // The intervals may be empty, overlap and come in any order.
  explicit ValueSet(std::vector<ValueInterval> intervals);
  static ValueSet Everything() { return ValueSet({ValueInterval()}); }
  static ValueSet UnionOf(std::span<const ValueSet> sets);
  static ValueSet IntersectionOf(std::span<const ValueSet> sets);

  bool operator==(const ValueSet&) const = default;

  // They ascend, and neither are empty nor touch.
  std::span<const ValueInterval> intervals() const { return intervals_; }

  ValueSet Complement() const;
  bool Contains(const BoundValue& value) const;
  bool Overlaps(const ValueInterval& interval) const;

 private:
  std::vector<ValueInterval> intervals_;
};

}  // namespace thetis
