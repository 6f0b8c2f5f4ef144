#pragma once

#include <span>
#include <string_view>

#include "query/lowering/functions.h"

// The functions of BITMAP and HLL. docs/sketches.md lists them.
namespace thetis::query {

// In the order of their names.
std::span<const Function> SketchFunctions();

// The number of distinct values in the BITMAP or HLL values of a group: COUNT(DISTINCT sketch).
Term CountUnion(const Call& call, Term sketch);

// Fails if `type` is BITMAP or HLL, saying that it "cannot be `used`".
void RefuseSketch(const Type& type, std::string_view used);

}  // namespace thetis::query
