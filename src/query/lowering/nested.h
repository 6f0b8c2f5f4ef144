#pragma once

#include <string>
#include <vector>

#include "query/lowering/term.h"

// Making and taking apart terms of ARRAY, MAP and STRUCT. The rules are in docs/nested-types.md.
namespace thetis::query {

Term MakeArray(Terms elements);
Term MakeMap(Terms keys, Terms values);
Term MakeStruct(const std::vector<std::string>& names, Terms fields);

// nested[index]
Term ElementOf(Term nested, Term index);

// Whether `array` has an element that equals `value`.
Term HasElement(Term array, Term value);

}  // namespace thetis::query
