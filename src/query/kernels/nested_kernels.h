#pragma once

#include "query/kernels/kernel.h"

namespace thetis::query {

// (ARRAY of keys, ARRAY of as many values): a MAP. Of equal keys the last wins; NULL is an error.
extern const Kernel kMakeMap;

// (ARRAY, ARRAY of one element): whether the first has that element, exactly. NULL equals NULL.
extern const Kernel kHasElement;

// (ARRAY that holds no MAP or STRUCT): bytes that compare as arrays do: element by element, with
// NULL first.
extern const Kernel kToArrayKey;

// (any type but a document): the same value in the result's type. If that does not hold it exactly,
// the first gives NULL and the second, which takes nested types, fails.
extern const Kernel kTryFit;
extern const Kernel kFitNested;

}  // namespace thetis::query
