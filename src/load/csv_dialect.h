#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace thetis {

// How a CSV body is written.
//
// A field that starts with the quote is enclosed: it runs to the next quote that is neither doubled
// nor escaped. Anywhere else, quotes and escapes are data.
struct CsvDialect {
  // The number of rows that come before the data.
  enum class Heading : uint8_t { kNone = 0, kNames = 1, kNamesAndTypes = 2 };

  std::string separator = "\t";
  std::string line_end = "\n";
  // Neither is in the separator or the line end.
  std::optional<char> quote;
  // Makes data of a quote or an escape after it. It is the quote itself if there is no other.
  char escape = 0;
  bool trims_double_quotes = false;
  bool empty_text_is_null = false;
  // These come before the heading.
  uint64_t skipped_lines = 0;
  Heading heading = Heading::kNone;
};

}  // namespace thetis
