#pragma once

#include <string>

#include "types/json_string.h"
#include "types/number.h"
#include "variant/leaf.h"
#include "variant/variant_view.h"

namespace thetis {

// Prints compact JSON with sorted keys.
void AppendJson(const VariantView& value, std::string& out);

// Prints a value as clients see it: a string without quotes or escapes, anything else as JSON.
void AppendVariantText(const VariantView& value, std::string& out);

// The JSON text of a leaf that has a word.
NumberText TextOfWord(const Leaf& leaf);

}  // namespace thetis
