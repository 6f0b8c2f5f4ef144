#include "load/csv_advice.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "load/body_chunk.h"

namespace thetis {
namespace {

struct Separator {
  char byte;
  std::string_view spelling;
};

constexpr auto kUsualSeparators = std::to_array<Separator>(
    {{'\t', "\\t"}, {',', ","}, {';', ";"}, {'|', "|"}, {'\x01', "\\x01"}});

// Names the usual separator that the row has most of, if it has more of those than of its own.
std::string AdviseOnSeparator(std::string_view row, const CsvDialect& dialect) {
  const auto count = [&](const Separator& separator) {
    return static_cast<size_t>(std::ranges::count(row, separator.byte));
  };
  const Separator likeliest = std::ranges::max(kUsualSeparators, {}, count);
  if (count(likeliest) <= TextExtent::Of(row, dialect.separator).line_breaks) return {};
  return fmt::format(
      "; if its fields are separated by '{0}', send the header 'column_separator: {0}'",
      likeliest.spelling);
}

// The advice for a row that seems to be in another format or dialect altogether.
std::string AdviseOnDialect(std::string_view row, const CsvDialect& dialect) {
  if (row.starts_with("{") || row.starts_with("[")) {
    return "; to load JSON, send the header 'format: json'";
  }
  std::string advice = AdviseOnSeparator(row, dialect);
  return advice.empty() ? AdviseOnLineEnd(row, dialect) : advice;
}

constexpr std::string_view kEncloseAdvice =
    "; if fields are in double quotes, send the header 'enclose: \"'";

}  // namespace

std::string DescribeFieldCount(std::string_view row, size_t found, size_t expected,
                               const CsvDialect& dialect) {
  std::string advice = AdviseOnDialect(row, dialect);
  if (advice.empty() && found > expected && !dialect.quote && row.contains('"')) {
    advice = kEncloseAdvice;
  }
  if (advice.empty()) {
    advice = found < expected
                 ? "; skip a title with the header 'skip_lines', or list the body's fields in "
                   "'columns'"
                 : "; enclose a value that holds the separator, or list the body's fields in the "
                   "header 'columns', where a name that is not a column's skips one";
  }
  return fmt::format("expected {} field{}, but found {} in '{}'{}", expected,
                     expected == 1 ? "" : "s", found, LineExcerpt(row), advice);
}

std::string DescribeStrayQuote(std::string_view row, const CsvDialect& dialect) {
  std::string advice = AdviseOnDialect(row, dialect);
  if (advice.empty()) {
    advice =
        "; double each quote inside a field, name what escapes it in the header 'escape', or send "
        "'enclose: none' if quotes are data";
  }
  return fmt::format("text follows the quote that closes a field in '{}'{}", LineExcerpt(row),
                     advice);
}

std::string DescribeUnmatchedNames(std::string_view row, const TableSchema& schema,
                                   const CsvDialect& dialect) {
  std::string advice = AdviseOnDialect(row, dialect);
  if (advice.empty() && !dialect.quote && row.starts_with('"')) advice = kEncloseAdvice;
  if (advice.empty()) {
    advice =
        "; skip a title with the header 'skip_lines', rename the fields with 'columns', or send "
        "'format: csv' if the body has no names";
  }
  return fmt::format("expected the names of columns, such as `{}`, but found '{}'{}",
                     schema.columns.front().name, LineExcerpt(row), advice);
}

std::string AdviseOnLineEnd(std::string_view row, const CsvDialect& dialect) {
  const size_t position = row.find_first_of(dialect.line_end == "\n" ? "\r" : "\r\n");
  if (position == std::string_view::npos) return {};
  const bool has_feeds = row.contains('\n');
  if (has_feeds && dialect.line_end == "\n") return {};
  return fmt::format("; to end lines there, send the header 'line_delimiter: {}'",
                     has_feeds ? "\\n" : "\\r");
}

std::string AdviseOnValue(const CsvField& field, const Type& type, const LoadPlan& plan,
                          const CsvDialect& dialect) {
  const std::string_view text = absl::StripAsciiWhitespace(field.text());
  const auto is = [&](std::string_view word) { return absl::EqualsIgnoreCase(text, word); };
  if (std::ranges::any_of(plan.fields, is, &LoadPlan::Field::name)) {
    return "; if the first line names the fields, send the header 'format: csv_with_names'";
  }
  if (type.is_text()) return {};
  if (!dialect.quote && text.starts_with('"')) return std::string(kEncloseAdvice);
  if (std::ranges::any_of(std::array{"null", "none", "nil", "na", "n/a", "#n/a", "-"}, is)) {
    return "; write NULL as \\N or an empty field, or convert the field with nullif in the header "
           "'columns'";
  }
  if (type.is_numeric() && text.contains(',')) {
    return "; a comma may mark decimals or thousands, so write numbers with a decimal point and no "
           "grouping, or convert the field with an expression in the header 'columns'";
  }
  if (type.is_temporal()) {
    return "; write the year first, or convert the field with an expression in the header "
           "'columns'";
  }
  return {};
}

}  // namespace thetis
