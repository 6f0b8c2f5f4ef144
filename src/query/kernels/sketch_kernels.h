#pragma once

#include "query/kernels/kernel.h"

// The scalar functions of BITMAP and HLL. docs/sketches.md says what each means.
namespace thetis::query {

// (number or text): fails unless that is a whole number that a BITMAP holds.
extern const Kernel kToBitmap;
// (BIGINT): the BITMAP of its bits, which tells negative numbers apart too.
extern const Kernel kBitsToBitmap;
// (text): a BITMAP. The last two fail on text that is malformed.
extern const Kernel kBitmapHash;
extern const Kernel kBitmapHash64;
extern const Kernel kBitmapFromString;
extern const Kernel kBitmapFromBase64;

// (BITMAP): text.
extern const Kernel kBitmapToString;
extern const Kernel kBitmapToBase64;
// (BITMAP): a BIGINT.
extern const Kernel kBitmapCount;
extern const Kernel kBitmapMin;
extern const Kernel kBitmapMax;

// (BITMAP, BITMAP): a BOOLEAN.
extern const Kernel kBitmapHasAny;
extern const Kernel kBitmapHasAll;
// (BITMAP, ...): a BITMAP.
extern const Kernel kBitmapOr;
extern const Kernel kBitmapAnd;
extern const Kernel kBitmapAndNot;
extern const Kernel kBitmapXor;

// (BITMAP, LARGEINT)
extern const Kernel kBitmapContains;
extern const Kernel kBitmapRemove;
// (BITMAP, LARGEINT, LARGEINT)
extern const Kernel kBitmapSubsetInRange;
extern const Kernel kBitmapSubsetLimit;
extern const Kernel kSubBitmap;

// (any type whose equal values have equal bytes, or DOUBLE): the HLL of that value.
extern const Kernel kHllHash;
// (HLL): a BIGINT.
extern const Kernel kHllCardinality;

}  // namespace thetis::query
