#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "types/column.h"
#include "types/text.h"

// The part of types/text.h that handles ARRAY, MAP and STRUCT. The spellings are in docs/types.md.
namespace thetis {

Conversion SetNestedFromText(Column& column, size_t row, std::string_view text, Fit fit);

// For a text that Fit::kExact refuses. Names the element that is at fault.
std::string DescribeNestedFailure(std::string_view text, const Type& type);

void AppendNestedText(const Column& column, size_t row, std::string& out);

}  // namespace thetis
