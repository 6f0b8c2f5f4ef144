#include "table/value_set.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <utility>

namespace thetis {
namespace {

using Kind = BoundValue::Kind;

// The least bound that is greater than `bound`.
BoundValue After(BoundValue bound) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (bound.kind == Kind::kMax) return bound;
  // No Scalar of any type is less.
  if (bound.kind == Kind::kNull) return {Kind::kValue, std::numeric_limits<Int128>::min()};
  if (auto* integer = std::get_if<Int128>(&bound.value)) {
    if (*integer == std::numeric_limits<Int128>::max()) return {.kind = Kind::kMax};
    ++*integer;
  } else if (auto* number = std::get_if<double>(&bound.value)) {
    if (*number == kInfinity) return {.kind = Kind::kMax};
    *number = std::nextafter(*number, kInfinity);
  } else {
    std::get<std::string>(bound.value).push_back('\0');
  }
  return bound;
}

}  // namespace

ValueInterval ValueInterval::Only(const BoundValue& value) { return {value, After(value)}; }

ValueInterval ValueInterval::Below(const BoundValue& value) { return {.high = value}; }

ValueInterval ValueInterval::From(const BoundValue& value) { return {.low = value}; }

ValueInterval ValueInterval::Above(const BoundValue& value) { return {.low = After(value)}; }

ValueSet::ValueSet(std::vector<ValueInterval> intervals) {
  std::ranges::sort(intervals, {}, &ValueInterval::low);
  for (ValueInterval& interval : intervals) {
    if (interval.empty()) continue;
    if (intervals_.empty() || intervals_.back().high < interval.low) {
      intervals_.push_back(std::move(interval));
    } else if (intervals_.back().high < interval.high) {
      intervals_.back().high = std::move(interval.high);
    }
  }
}

ValueSet ValueSet::UnionOf(std::span<const ValueSet> sets) {
  std::vector<ValueInterval> all;
  for (const ValueSet& set : sets) {
    all.insert(all.end(), set.intervals_.begin(), set.intervals_.end());
  }
  return ValueSet(std::move(all));
}

ValueSet ValueSet::IntersectionOf(std::span<const ValueSet> sets) {
  std::vector<ValueSet> complements;
  for (const ValueSet& set : sets) complements.push_back(set.Complement());
  return UnionOf(complements).Complement();
}

ValueSet ValueSet::Complement() const {
  std::vector<ValueInterval> gaps(1);
  for (const ValueInterval& interval : intervals_) {
    gaps.back().high = interval.low;
    gaps.push_back(ValueInterval::From(interval.high));
  }
  return ValueSet(std::move(gaps));
}

bool ValueSet::Contains(const BoundValue& value) const {
  const auto next = std::ranges::upper_bound(intervals_, value, {}, &ValueInterval::high);
  return next != intervals_.end() && next->low <= value;
}

bool ValueSet::Overlaps(const ValueInterval& interval) const {
  const auto next = std::ranges::upper_bound(intervals_, interval.low, {}, &ValueInterval::high);
  return next != intervals_.end() && next->low < interval.high && !interval.empty();
}

}  // namespace thetis
