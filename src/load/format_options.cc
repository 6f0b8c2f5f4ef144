#include "load/format_options.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/strip.h>

#include <charconv>
#include <optional>

#include "base/error.h"
#include "variant/json_error.h"
#include "variant/json_parser.h"
#include "variant/variant_view.h"

namespace thetis {
namespace {

// Removes one key, bare or in double quotes, from the start of `text`.
std::optional<std::string_view> TakeKey(std::string_view& text) {
  const bool quoted = absl::ConsumePrefix(&text, "\"");
  const std::string_view key = text.substr(0, text.find_first_of(quoted ? "\"\\" : ".[*\"\\"));
  text.remove_prefix(key.size());
  if (quoted ? !absl::ConsumePrefix(&text, "\"") : key.empty()) return std::nullopt;
  return key;
}

Path ParseJsonPath(std::string_view text) {
  Path path;
  if (text == "$.") return path;
  std::string_view rest = text;
  bool valid = absl::ConsumePrefix(&rest, "$");
  while (valid && !rest.empty()) {
    const auto key = absl::ConsumePrefix(&rest, ".") ? TakeKey(rest) : std::nullopt;
    valid = key.has_value();
    if (key) path.emplace_back(*key);
  }
  if (!valid || path.size() > kMaxNestingDepth) {
    Fail(ErrorCode::kUnsupported,
         "The path '{}' in 'jsonpaths' is not supported. Write $ for the whole row, or up to {} "
         "keys as in $.a.b or $.\"a.b\", without subscripts or wildcards.",
         Excerpt(text), kMaxNestingDepth);
  }
  return path;
}

[[noreturn]] void FailNotAPathList(std::string_view header) {
  Fail(ErrorCode::kInvalidArgument,
       "The header 'jsonpaths' must be a JSON array of strings, such as [\"$.id\", \"$\"], not "
       "'{}'.",
       Excerpt(header));
}

std::vector<Path> ParseJsonPaths(std::string_view header) try {
  std::vector<Path> paths;
  if (header.empty()) return paths;
  JsonParser parser;
  const VariantView list(parser.Parse(header));
  if (list.kind() != VariantView::Kind::kArray || list.size() == 0) FailNotAPathList(header);
  std::string scratch;
  for (size_t i = 0; i < list.size(); ++i) {
    const Leaf element = list.ValueAt(i).ToLeaf(scratch);
    if (element.tag != kStringTag) FailNotAPathList(header);
    paths.push_back(ParseJsonPath(element.bytes));
  }
  return paths;
} catch (const JsonError&) {
  FailNotAPathList(header);
}

JsonOptions ParseJsonOptions(const LoadHeaders& headers) {
  RefuseHeaders(headers,
                {{"column_separator", "\\t"},
                 {"empty_field_as_null", "false"},
                 {"enclose", ""},
                 {"escape", "\\"},
                 {"line_delimiter", "\\n"},
                 {"skip_lines", "0"},
                 {"trim_double_quotes", "false"}},
                " for JSON. Leave it out, or send 'format: csv'.");
  JsonOptions options{.paths = ParseJsonPaths(HeaderValue(headers, "jsonpaths"))};
  if (!HeaderFlag(headers, "read_json_by_line").value_or(true)) {
    options.framing = JsonFraming::kObjects;
  }
  if (HeaderFlag(headers, "strip_outer_array").value_or(false)) {
    options.framing = JsonFraming::kArrays;
  }
  return options;
}

// Removes two hexadecimal digits from the start of `text`.
std::optional<char> TakeHexByte(std::string_view& text) {
  uint8_t byte = 0;
  if (text.size() < 2 ||
      std::from_chars(text.data(), text.data() + 2, byte, 16).ptr != text.data() + 2) {
    return std::nullopt;
  }
  text.remove_prefix(2);
  return static_cast<char>(byte);
}

// Reads \t, \n, \r, and \x before any number of hexadecimal pairs. All else stands for itself.
std::optional<std::string> HeaderBytes(const LoadHeaders& headers, std::string_view name) {
  std::string_view text = HeaderValue(headers, name);
  if (text.empty()) return std::nullopt;
  std::string bytes;
  while (!text.empty()) {
    if (absl::ConsumePrefix(&text, "\\x") || absl::ConsumePrefix(&text, "\\X")) {
      const size_t size_before = bytes.size();
      while (const std::optional<char> byte = TakeHexByte(text)) bytes += *byte;
      if (bytes.size() == size_before) {
        Fail(ErrorCode::kInvalidArgument,
             "In the header '{}', \\x must be followed by two hexadecimal digits, as in \\x01.",
             name);
      }
    } else if (absl::ConsumePrefix(&text, "\\t")) {
      bytes += '\t';
    } else if (absl::ConsumePrefix(&text, "\\n")) {
      bytes += '\n';
    } else if (absl::ConsumePrefix(&text, "\\r")) {
      bytes += '\r';
    } else {
      bytes += text.front();
      text.remove_prefix(1);
    }
  }
  return bytes;
}

std::optional<char> HeaderByte(const LoadHeaders& headers, std::string_view name) {
  return HeaderBytes(headers, name).transform([&](const std::string& bytes) {
    if (bytes.size() != 1) {
      Fail(ErrorCode::kInvalidArgument, "The header '{}' must be one byte, not '{}'.", name,
           Excerpt(HeaderValue(headers, name)));
    }
    return bytes.front();
  });
}

void ParseQuoting(const LoadHeaders& headers, CsvDialect& dialect) {
  const std::string_view enclose = HeaderValue(headers, "enclose");
  const std::optional<char> escape = HeaderByte(headers, "escape");
  if (enclose.empty() && (dialect.separator == "," || dialect.separator == ";")) {
    dialect.quote = '"';
    dialect.escape = escape.value_or('"');
  } else if (!enclose.empty() && !absl::EqualsIgnoreCase(enclose, "none")) {
    dialect.quote = HeaderByte(headers, "enclose");
    dialect.escape = escape.value_or('\\');
  } else {
    RefuseHeaders(headers, {{"escape", "\\"}},
                  " outside enclosed fields. Name their quote in the header 'enclose'.");
    return;
  }
  for (const char byte : {*dialect.quote, dialect.escape}) {
    if (dialect.separator.contains(byte) || dialect.line_end.contains(byte)) {
      Fail(ErrorCode::kInvalidArgument,
           "The bytes of the headers 'enclose' and 'escape' cannot be part of 'column_separator' "
           "or 'line_delimiter'.");
    }
  }
}

CsvDialect ParseCsvDialect(const LoadHeaders& headers, CsvDialect::Heading heading) {
  RefuseHeaders(headers,
                {{"jsonpaths", ""}, {"read_json_by_line", "false"}, {"strip_outer_array", "false"}},
                " for CSV. To load JSON, send the header 'format: json'.");
  CsvDialect dialect{
      .separator = HeaderBytes(headers, "column_separator").value_or("\t"),
      .line_end = HeaderBytes(headers, "line_delimiter").value_or("\n"),
      .trims_double_quotes = HeaderFlag(headers, "trim_double_quotes").value_or(false),
      .empty_text_is_null = HeaderFlag(headers, "empty_field_as_null").value_or(false),
      .skipped_lines = static_cast<uint64_t>(HeaderNumber(headers, "skip_lines", 0).value_or(0)),
      .heading = heading};
  if (dialect.separator.contains(dialect.line_end)) {
    Fail(ErrorCode::kInvalidArgument,
         "The header 'column_separator' holds the 'line_delimiter', so no line could have two "
         "fields. Change one of them.");
  }
  ParseQuoting(headers, dialect);
  return dialect;
}

}  // namespace

std::variant<CsvDialect, JsonOptions> ParseFormat(const LoadHeaders& headers) {
  const std::string format = absl::AsciiStrToLower(HeaderValue(headers, "format"));
  using enum CsvDialect::Heading;
  if (format.empty() || format == "csv") return ParseCsvDialect(headers, kNone);
  if (format == "csv_with_names") return ParseCsvDialect(headers, kNames);
  if (format == "csv_with_names_and_types") return ParseCsvDialect(headers, kNamesAndTypes);
  if (format == "json") return ParseJsonOptions(headers);
  Fail(ErrorCode::kUnsupported,
       "The header 'format: {}' is not supported. Send csv, csv_with_names, "
       "csv_with_names_and_types or json.",
       Excerpt(format));
}

}  // namespace thetis
