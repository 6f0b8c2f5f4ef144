#pragma once

#include <cstddef>
#include <string>

#include "types/column.h"
#include "types/text.h"

// The part of types/cast.h that turns one ARRAY, MAP or STRUCT into another, field by field.
namespace thetis {

bool CanCastNested(const Type& from, const Type& to);

// For a row that is not NULL.
Conversion CastNested(const Column& in, size_t in_row, Column& out, size_t out_row, Fit fit);

// For a row that Fit::kExact refuses, or whose type CanCastNested does. Names the element at fault.
std::string DescribeNestedFailure(const Column& in, size_t in_row, const Type& to);

}  // namespace thetis
