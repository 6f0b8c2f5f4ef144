#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "types/column.h"

// Text to values and back: the one parser and printer of each type, for loads and casts alike.
// variant/value_text.h adds JSON and VARIANT.
namespace thetis {

enum class Conversion : uint8_t { kOk, kMalformed, kOutOfRange, kInexact, kTooLong };

// What to do with a value that has more detail than its type holds: 2.5 for an INT, 1.005 for a
// DECIMAL(5,2), a time of day for a DATE. FLOAT and DOUBLE always take the nearest value.
enum class Fit : uint8_t {
  kExact,  // Writes: refuse it as kInexact.
  kCast,   // Casts: truncate to an integer or a date, and round decimals and seconds.
};

// Sets `row` of `column` from `text`. Unless the result is kOk, the row is left unset.
Conversion SetFromText(Column& column, size_t row, std::string_view text, Fit fit);

// Says why a conversion failed and what would be accepted, as a clause that starts with the value:
// "300 is out of range for TINYINT (-128 to 127)".
std::string DescribeFailure(Conversion failure, std::string_view text, const Type& type);

// Prints a row that is not NULL as clients expect it.
void AppendText(const Column& column, size_t row, std::string& out);

}  // namespace thetis
