#pragma once

#include <string_view>

#include "types/type.h"

// What BITMAP and HLL have in common.
namespace thetis {

// The bytes of an empty one of either.
inline constexpr std::string_view kEmptySketch{"\0", 1};

// How to get a value of the type, for messages. No text converts to one.
inline std::string_view DescribeSketchSource(const Type& type) {
  return type.id == TypeId::kBitmap ? "a BITMAP from a function such as to_bitmap"
                                    : "an HLL from a function such as hll_hash";
}

}  // namespace thetis
