#include "load/csv_splitter.h"

#include "load/csv_syntax.h"

namespace thetis {
namespace {

void TrimDoubleQuotes(CsvField& field) {
  if (field.size < 2 || field.data[0] != '"' || field.data[field.size - 1] != '"') return;
  field = {.data = field.data + 1, .size = field.size - 2, .is_enclosed = true};
}

}  // namespace

size_t CsvSplitter::Split(std::string_view row, std::span<CsvField> fields) {
  const std::string_view separator = dialect_.separator;
  const std::optional<char> quote = dialect_.quote;
  const bool trims = dialect_.trims_double_quotes;
  const char* const end = row.data() + row.size();
  size_t count = 0;
  for (const char* next = row.data();; next += separator.size()) {
    CsvField field;
    if (next < end && *next == quote) {
      next = ReadEnclosed(next, end, field);
      if (next == nullptr) return kMalformed;
      if (trims && quote != '"') TrimDoubleQuotes(field);
    } else {
      const char* const begin = next;
      next = FindMark(begin, end, separator);
      field = {.data = begin, .size = static_cast<uint32_t>(next - begin), .is_enclosed = false};
      if (trims) TrimDoubleQuotes(field);
    }
    if (count < fields.size()) fields[count] = field;
    ++count;
    if (next == end) return count;
  }
}

const char* CsvSplitter::ReadEnclosed(const char* begin, const char* end, CsvField& field) {
  bool has_escapes = false;
  const char* const closing = FindClosingQuote(begin + 1, end, dialect_, has_escapes);
  if (closing == end) return nullptr;
  std::string_view content(begin + 1, closing);
  if (has_escapes) content = Unescape(content);
  field = {
      .data = content.data(), .size = static_cast<uint32_t>(content.size()), .is_enclosed = true};
  const std::string_view rest(closing + 1, end);
  return rest.empty() || rest.starts_with(dialect_.separator) ? rest.data() : nullptr;
}

std::string_view CsvSplitter::Unescape(std::string_view content) {
  char* const begin = unescaped_.Allocate(content.size());
  char* out = begin;
  const char* const end = content.data() + content.size();
  for (const char* next = content.data(); next < end; ++next) {
    const bool is_special = *next == *dialect_.quote || *next == dialect_.escape;
    if (is_special && EscapesNext(next, end, dialect_)) ++next;
    *out++ = *next;
  }
  return {begin, out};
}

}  // namespace thetis
