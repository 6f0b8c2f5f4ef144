#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "types/column.h"
#include "variant/leaf.h"

// CAST from VARIANT, the same for stored leaves and for values in expressions. JSON null, and
// whatever does not convert or is out of range, becomes NULL. To a VARIANT or JSON column it
// re-encodes, and JSON null stays JSON null.
namespace thetis {

// Sets one row of `out`.
void CastLeaf(const Leaf& leaf, Column& out, size_t row);

// Sets rows from `first_row` on from leaves that have one tag with a word, as CastLeaf would.
void CastWords(LeafTag tag, std::span<const int64_t> words, Column& out, size_t first_row);

}  // namespace thetis
