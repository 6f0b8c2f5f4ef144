#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/arena.h"
#include "load/csv_dialect.h"

namespace thetis {

// A field without its quotes and escapes. Its text is padded as a Buffer's is.
struct CsvField {
  std::string_view text() const { return {data, size}; }

  const char* data;
  uint32_t size;
  bool is_enclosed;
};

// Splits rows that a CsvFramer found into fields. For one thread.
class CsvSplitter {
 public:
  // What Split returns for a row in which text follows a closing quote.
  static constexpr size_t kMalformed = 0;

  explicit CsvSplitter(const CsvDialect& dialect) : dialect_(dialect) {}

  // Sets as many of `fields` as the row has, and returns how many it has in all.
  size_t Split(std::string_view row, std::span<CsvField> fields);
  // Ends the life of the fields so far.
  void Clear() { unescaped_.Clear(); }

 private:
  // Reads the field that opens with the quote at `begin`. Returns its end, or null if malformed.
  const char* ReadEnclosed(const char* begin, const char* end, CsvField& field);
  std::string_view Unescape(std::string_view content);

  const CsvDialect& dialect_;
  Arena unescaped_;
};

}  // namespace thetis
