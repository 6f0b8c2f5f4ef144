#include "variant/value_text.h"

#include <fmt/format.h>

#include <optional>

#include "variant/json_parser.h"
#include "variant/json_printer.h"

namespace thetis {

Conversion SetDocumentFromText(Column& column, size_t row, std::string_view text) try {
  // Longer texts get a parser of their own, so that no thread keeps the memory that they need.
  constexpr size_t kSharedParserBytes = size_t{1} << 20;
  thread_local JsonParser shared;
  std::optional<JsonParser> own;
  column.SetString(row, (text.size() <= kSharedParserBytes ? shared : own.emplace()).Parse(text));
  return Conversion::kOk;
} catch (const JsonError&) {
  return Conversion::kMalformed;
}

std::string DescribeBadValue(Conversion failure, std::string_view text, const Type& type) try {
  if (HoldsDocuments(type)) JsonParser().Parse(text);
  return DescribeFailure(failure, text, type);
} catch (const JsonError& error) {
  return DescribeBadJson(text, error);
}

std::string DescribeBadJson(std::string_view text, const JsonError& error) {
  return fmt::format("'{}' cannot be read as JSON ({})", Excerpt(text), error.what());
}

void PrintValue(const Column& column, size_t row, std::string& out) {
  if (HoldsDocuments(column.type())) {
    AppendJson(VariantView(column.GetString(row)), out);
  } else {
    AppendText(column, row, out);
  }
}

}  // namespace thetis
