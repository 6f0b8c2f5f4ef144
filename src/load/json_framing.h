#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace thetis {

// How a JSON body sets its rows apart. A row is always an object.
enum class JsonFraming : uint8_t {
  kLines,    // One on each line.
  kArrays,   // The elements of one or more arrays.
  kObjects,  // One after another, over any number of lines.
};

constexpr bool IsJsonSpace(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

// The offset of the first byte of `line` that is neither a byte order mark nor a space.
size_t SkipIndent(std::string_view line);

// Causes for a `text` that should have started with something else.
std::string DescribeUnexpected(std::string_view text, std::string_view expected);
std::string DescribeNonRow(std::string_view text, JsonFraming framing);

}  // namespace thetis
