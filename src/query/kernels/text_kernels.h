#pragma once

#include <string_view>

#include "query/kernels/kernel.h"

namespace thetis::query {

// (STRING...)
extern const Kernel kConcat;
// (STRING, BIGINT count)
extern const Kernel kRepeat;
// (STRING, BIGINT position[, BIGINT length]), in characters. A negative position counts from the
// end; one that is 0 or outside the string gives ''.
extern const Kernel kSubstring;
// (STRING needle, STRING, BIGINT start): the INT position, in characters, of the first match at or
// after `start`. 0 if there is none or `start` is not positive.
extern const Kernel kLocate;
// (STRING, STRING pattern, STRING escape of one byte): LIKE.
extern const Kernel kLike;
// (STRING, STRING): the first without repeats of the second at its start, its end or both.
extern const Kernel kTrimStart;
extern const Kernel kTrimEnd;
extern const Kernel kTrim;

// Fails if `function` is about to make a string that is too long.
void CheckTextSize(std::string_view function, UInt128 bytes);

// LIKE for one text: % is any text, _ is one UTF-8 character, and a backslash makes the next
// character stand for itself.
bool MatchesLike(std::string_view text, std::string_view pattern);

}  // namespace thetis::query
