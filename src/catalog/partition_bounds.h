#pragma once

#include <cstdint>
#include <vector>

#include "types/value_range.h"

namespace thetis {

// One column's part of a partition's bound. They order as rows do: NULL, the values, MAXVALUE.
struct BoundValue {
  // The numbers are stored in the commit log.
  enum class Kind : uint8_t { kNull = 0, kValue = 1, kMax = 2 };

  auto operator<=>(const BoundValue&) const = default;

  Kind kind = Kind::kNull;
  Scalar value;
};

// A value for each of the table's partition columns.
using PartitionKey = std::vector<BoundValue>;

// The rows that belong in a partition. All is empty in a table that is not partitioned.
struct PartitionBounds {
  auto operator<=>(const PartitionBounds&) const = default;

  // RANGE: from `low` up to, but without, `high`. NULL doubles as the lowest bound.
  PartitionKey low;
  PartitionKey high;
  // LIST: in ascending order.
  std::vector<PartitionKey> values;
};

}  // namespace thetis
