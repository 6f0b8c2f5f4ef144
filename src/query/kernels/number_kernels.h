#pragma once

#include "query/kernels/kernel.h"

namespace thetis::query {

// (any type but VARIANT): CAST by types/cast.h, with NULL for what does not convert.
extern const Kernel kCast;
// The same, but what does not convert is an error, unless it is blank text.
extern const Kernel kCheckedCast;

// (integer or DECIMAL, the same): a DECIMAL at the result's scale. Overflow is an error.
// The product is rounded. The quotient is truncated, and NULL for a zero divisor.
extern const Kernel kMultiplyDecimals;
extern const Kernel kDivideDecimals;

// (DECIMAL sum): the same value, or an error if it has more digits than its type.
extern const Kernel kCheckPrecision;

}  // namespace thetis::query
