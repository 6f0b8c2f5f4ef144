#pragma once

#include "types/type.h"

// Changes of type that lose nothing, and so need not look at the values.
namespace thetis {

// The digits before the point that a BOOLEAN, an integer or a DECIMAL may have.
int IntegerDigits(const Type& type);

// Whether every value of `from` casts exactly to `to`.
bool CanWiden(const Type& from, const Type& to);

// Of a widening: whether each value stays the same bytes in memory and in segments.
bool KeepsStoredValues(const Type& from, const Type& to);

// Of a widening: whether each value keeps its sort key, and so its place, bucket and partition.
bool KeepsSortKeys(const Type& from, const Type& to);

}  // namespace thetis
