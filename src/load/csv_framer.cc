#include "load/csv_framer.h"

#include "load/csv_syntax.h"

namespace thetis {
namespace {

// Whether the byte at `position` starts a field, given that no field since `field` is enclosed.
// Moves `field` on, so that the calls for one row read it once.
bool StartsField(const char* position, const char*& field, std::string_view separator) {
  if (position == field) return true;
  if (separator.size() == 1) return position[-1] == separator.front();
  // A longer separator may overlap itself, so only a search from the left finds the real ones.
  if (!std::string_view(field, position).ends_with(separator)) return false;
  for (const char* next = nullptr; (next = FindMark(field, position, separator)) != position;) {
    field = next + separator.size();
  }
  return position == field;
}

struct RowEnd {
  // Of the row's line end, or the text's end if it has none.
  const char* position = nullptr;
  // Whether a field is enclosed, so that the row may span lines.
  bool has_quotes = false;
  const char* unclosed_quote = nullptr;
};

[[gnu::always_inline]] inline RowEnd FindRowEnd(const char* row, const char* end,
                                                const CsvDialect& dialect) {
  const std::string_view line_end = dialect.line_end;
  if (!dialect.quote) return {.position = FindMark(row, end, line_end)};
  bool has_quotes = false;
  const char* field = row;
  for (const char* next = row;; ++next) {
    next = FindByte(next, end, line_end.front(), *dialect.quote);
    if (next == end || (*next == line_end.front() && CompletesMark(next, end, line_end))) {
      return {.position = next, .has_quotes = has_quotes};
    }
    if (*next != *dialect.quote || !StartsField(next, field, dialect.separator)) continue;
    has_quotes = true;
    bool has_escapes = false;
    field = FindClosingQuote(next + 1, end, dialect, has_escapes);
    if (field == end) return {.position = end, .unclosed_quote = next};
    next = field;
  }
}

}  // namespace

size_t CsvFramer::ScanRows(BodyChunk& chunk, bool ends_body) {
  const std::string_view text = chunk.text.bytes();
  const std::string_view line_end = dialect_.line_end;
  const char* const end = text.data() + text.size();
  const char* row = text.data();
  if (at_body_start_) {
    const bool has_nul_marks = dialect_.separator.contains('\0') || line_end.contains('\0');
    if (!has_nul_marks) chunk.flaw = CheckEncoding(text);
    if (chunk.flaw) return 0;
    if (text.starts_with(kByteOrderMark)) row += kByteOrderMark.size();
    at_body_start_ = false;
  }

  uint32_t line = 0;
  for (; lines_to_skip_ > 0; --lines_to_skip_, ++line) {
    const char* const stop = FindMark(row, end, line_end);
    if (stop == end) break;
    row = stop + line_end.size();
  }
  const bool drops_returns = line_end == "\n";
  while (lines_to_skip_ == 0 && row < end) {
    const RowEnd found = FindRowEnd(row, end, dialect_);
    if (found.position == end && !ends_body) break;
    if (found.unclosed_quote != nullptr) {
      chunk.flaw = {.offset = static_cast<size_t>(found.unclosed_quote - text.data()),
                    .cause =
                        "the quote that opens this field is never closed; if quotes are data, send "
                        "the header 'enclose: none'"};
      break;
    }
    std::string_view content(row, found.position);
    while (drops_returns && content.ends_with('\r')) content.remove_suffix(1);
    if (!content.empty()) {
      chunk.rows.push_back({.offset = static_cast<uint32_t>(row - text.data()),
                            .size = static_cast<uint32_t>(content.size()),
                            .line = line});
    }
    line += 1 + (found.has_quotes ? TextExtent::Of(content, line_end).line_breaks : 0);
    row = found.position == end ? end : found.position + line_end.size();
  }
  chunk.extent = {.line_breaks = line};
  return row - text.data();
}

}  // namespace thetis
