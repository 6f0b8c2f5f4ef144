#pragma once

#include <string_view>

#include "load/csv_dialect.h"
#include "load/find_byte.h"

// The searches that finding a CSV body's rows and splitting them share. All texts are padded.
namespace thetis {

// Whether `mark`, whose first byte is at `position`, is there whole.
[[gnu::always_inline]] inline bool CompletesMark(const char* position, const char* end,
                                                 std::string_view mark) {
  return mark.size() == 1 || std::string_view(position, end).starts_with(mark);
}

// The first whole `mark`, or `end`.
[[gnu::always_inline]] inline const char* FindMark(const char* begin, const char* end,
                                                   std::string_view mark) {
  for (;; ++begin) {
    begin = FindByte(begin, end, mark.front());
    if (begin == end || CompletesMark(begin, end, mark)) return begin;
  }
}

// Whether the quote or escape at `position`, in an enclosed field, makes data of the next byte.
inline bool EscapesNext(const char* position, const char* end, const CsvDialect& dialect) {
  return position + 1 < end && (position[1] == *position || position[1] == *dialect.quote);
}

// The quote that closes the field whose content starts at `begin`, or `end`.
[[gnu::always_inline]] inline const char* FindClosingQuote(const char* begin, const char* end,
                                                           const CsvDialect& dialect,
                                                           bool& has_escapes) {
  while ((begin = FindByte(begin, end, *dialect.quote, dialect.escape)) != end) {
    if (EscapesNext(begin, end, dialect)) {
      has_escapes = true;
      ++begin;
    } else if (*begin == *dialect.quote) {
      break;
    }
    ++begin;
  }
  return begin;
}

}  // namespace thetis
