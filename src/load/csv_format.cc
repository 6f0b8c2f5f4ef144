#include "load/csv_format.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <utility>

#include "load/csv_advice.h"
#include "load/csv_decoder.h"
#include "load/csv_splitter.h"

namespace thetis {
namespace {

constexpr size_t kMaxNamedFields = 100'000;

[[noreturn]] void RefuseHeading(const std::string& cause) {
  throw BadRowError(ErrorCode::kBadValue, cause, {});
}

std::vector<std::string> ReadNames(std::string_view row, const CsvDialect& dialect) {
  CsvSplitter splitter(dialect);
  const size_t count = splitter.Split(row, {});
  if (count == CsvSplitter::kMalformed) RefuseHeading(DescribeStrayQuote(row, dialect));
  if (count > kMaxNamedFields) {
    RefuseHeading(fmt::format("the line has more than {} names", kMaxNamedFields));
  }
  std::vector<CsvField> fields(count);
  splitter.Split(row, fields);
  std::vector<std::string> names;
  for (const CsvField& field : fields) {
    const std::string_view name = absl::StripAsciiWhitespace(field.text());
    if (!simdjson::validate_utf8(name)) RefuseHeading(std::string(kNotUtf8));
    // Otherwise a body with other line ends would pass for one long line of names.
    if (name.find_first_of(field.is_enclosed ? "" : "\r\n") != std::string_view::npos) {
      RefuseHeading("a name holds a line break" + AdviseOnLineEnd(row, dialect));
    }
    names.emplace_back(name);
  }
  return names;
}

// Checks that `listed` may stand in for the names in the body, position by position.
void CheckRenaming(std::span<const std::string> names, std::span<const std::string> listed,
                   std::string_view row, const CsvDialect& dialect) {
  if (names.size() != listed.size()) {
    RefuseHeading(DescribeFieldCount(row, names.size(), listed.size(), dialect));
  }
  bool any_agrees = false;
  for (size_t i = 0; i < names.size(); ++i) {
    const auto is_this = [&](const std::string& name) {
      return absl::EqualsIgnoreCase(name, names[i]);
    };
    if (is_this(listed[i])) {
      any_agrees = true;
    } else if (const auto other = std::ranges::find_if(listed, is_this); other != listed.end()) {
      RefuseHeading(fmt::format(
          "`{}` is field {} here and field {} in the header 'columns'; to match by name, leave out "
          "'columns', and to go by position, send 'format: csv' and 'skip_lines'",
          Excerpt(names[i]), i + 1, other - listed.begin() + 1));
    }
  }
  // Doris ignores skip_lines in this format, so its users' line of names may just have been
  // skipped.
  if (!any_agrees && dialect.skipped_lines > 0) {
    RefuseHeading(
        "the line after 'skip_lines' has none of the names in the header 'columns'; count only the "
        "lines above the names");
  }
}

std::vector<std::string> FieldNames(std::string_view row, const LoadRequest& request,
                                    const CsvDialect& dialect) {
  std::vector<std::string> names = ReadNames(row, dialect);
  if (const auto& listed = request.options.field_names; !listed.empty()) {
    CheckRenaming(names, listed, row, dialect);
    return listed;
  }
  const TableSchema& schema = *request.table->schema;
  const auto is_column = [&](const std::string& name) {
    return schema.FindColumn(name).has_value();
  };
  if (request.options.assignments.empty() && std::ranges::none_of(names, is_column)) {
    RefuseHeading(DescribeUnmatchedNames(row, schema, dialect));
  }
  return names;
}

}  // namespace

CsvFormat::CsvFormat(const LoadRequest& request, const CsvDialect& dialect)
    : request_(request),
      dialect_(dialect),
      framer_(dialect),
      heading_rows_left_(std::to_underlying(dialect.heading)) {
  if (heading_rows_left_ == 0) plan_.emplace(request, PositionalFieldNames(request));
}

void CsvFormat::Prepare(BodyChunk& chunk) {
  size_t kept = 0;
  for (size_t index = 0; index < chunk.rows.size(); ++index) {
    const std::string_view row = chunk.TextOf(chunk.rows[index]);
    if (IsBlank(row)) continue;
    if (heading_rows_left_ == 0) {
      chunk.rows[kept++] = chunk.rows[index];
      continue;
    }
    --heading_rows_left_;
    if (plan_) continue;
    try {
      plan_.emplace(request_, FieldNames(row, request_, dialect_));
    } catch (const BadRowError& error) {
      throw BadRowError(error.code(), error.what(), {.row = index});
    }
  }
  chunk.rows.resize(kept);
}

// Spaces, or the bare separators that spreadsheets save for an empty row, unless they can be data.
bool CsvFormat::IsBlank(std::string_view row) const {
  const std::string_view separator = dialect_.separator;
  if (row.front() != ' ' && row.front() != separator.front()) [[likely]]
    return false;
  size_t field_count = 1;
  while (!row.empty()) {
    if (absl::ConsumePrefix(&row, separator)) {
      ++field_count;
    } else if (!absl::ConsumePrefix(&row, " ")) {
      return false;
    }
  }
  if (!plan_ || (field_count == 1 && plan_->fields.size() > 1)) return true;
  return std::ranges::any_of(plan_->fields, [&](const LoadPlan::Field& field) {
    if (!field.column) return false;
    const LoadColumn& column = plan_->columns[*field.column];
    return !column.takes_null && !column.type.is_text();
  });
}

Matching CsvFormat::Decode(const ChunkSlice& slice, RowSink& out) const {
  DecodeCsvRows(slice, *plan_, dialect_, out);
  return {};
}

std::string CsvFormat::Remark(const Matching& /*matching*/) const {
  if (!plan_) return {};
  IgnoredNames skipped;
  for (size_t index = 0; index < plan_->fields.size(); ++index) {
    const auto& [name, column] = plan_->fields[index];
    if (!column) skipped.Add(name.empty() ? fmt::format("(field {})", index + 1) : name);
  }
  return skipped.Describe("Fields");
}

}  // namespace thetis
