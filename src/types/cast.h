#pragma once

#include <cstddef>

#include "types/column.h"
#include "types/text.h"

// Conversions between SQL types, for casts and writes alike. The rules are in docs/types.md.
namespace thetis {

// Whether any value converts. False for JSON and VARIANT, which variant/variant_cast.h handles.
bool CanCast(const Type& from, const Type& to);

// Sets `out_row` of `out` from `in_row` of `in`; NULL gives NULL. Unless the result is kOk, the row
// is left unset. CanCast must hold of the two types.
Conversion CastValue(const Column& in, size_t in_row, Column& out, size_t out_row, Fit fit);

// As CastValue, from the number `unscaled` / 10^`scale`, where `scale` is 0 to 38.
Conversion SetFromExact(Column& column, size_t row, Int128 unscaled, int scale, Fit fit);
// As CastValue, from a DOUBLE.
Conversion SetFromDouble(Column& column, size_t row, double value, Fit fit);

}  // namespace thetis
