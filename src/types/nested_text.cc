#include "types/nested_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <optional>
#include <vector>

#include "base/error.h"
#include "types/json_string.h"
#include "types/nested_builder.h"
#include "types/nested_type.h"

namespace thetis {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

bool IsQuote(char c) { return c == '"' || c == '\''; }

// The position of the quote that closes the one at `open`.
size_t FindClosingQuote(std::string_view text, size_t open) {
  for (size_t i = open + 1; i < text.size(); i += text[i] == '\\' ? 2 : 1) {
    if (text[i] == text[open]) return i;
  }
  return kNowhere;
}

// The position of the first `mark` outside quotes and brackets, or the text's size if there is
// none. kNowhere if a quote or a bracket before it has no partner.
size_t FindOutside(std::string_view text, char mark) {
  size_t depth = 0;
  // Only a quote that starts a value opens a string, so that it's needs none.
  bool at_value_start = true;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == mark && depth == 0) return i;
    if (absl::ascii_isspace(c)) continue;
    if (at_value_start && IsQuote(c)) {
      i = FindClosingQuote(text, i);
      if (i == kNowhere) return kNowhere;
    } else if (c == '[' || c == '{') {
      ++depth;
    } else if ((c == ']' || c == '}') && depth-- == 0) {
      return kNowhere;
    }
    at_value_start = c == '[' || c == '{' || c == ',' || c == ':';
  }
  return depth == 0 ? text.size() : kNowhere;
}

// What a value that is not empty stands for: itself, or what its quotes hold, in `scratch` if need
// be. Nothing if text follows the quotes or an escape is wrong.
std::optional<std::string_view> Unquote(std::string_view value, std::string& scratch) {
  if (!IsQuote(value.front())) return value;
  if (FindClosingQuote(value, 0) != value.size() - 1) return std::nullopt;
  const std::string_view inside = value.substr(1, value.size() - 2);
  if (!inside.contains('\\')) return inside;
  if (value.front() == '\'') {
    scratch = absl::StrReplaceAll(inside, {{"\\\\", "\\"}, {"\\'", "'"}});
  } else if (!DecodeJsonString(value, scratch)) {
    return std::nullopt;
  }
  return scratch;
}

// Reads one level of a value. Each level below is read by another, so the type bounds the depth.
class Parser {
 public:
  Parser(const Type& type, Fit fit, NestedFault* fault)
      : type_(type), fit_(fit), fault_(fault), builder_(type, fit, fault) {}

  Conversion Parse(std::string_view text, Column& out, size_t row) {
    const bool is_array = type_.id == TypeId::kArray;
    text = absl::StripAsciiWhitespace(text);
    if (!absl::ConsumePrefix(&text, is_array ? "[" : "{") ||
        !absl::ConsumeSuffix(&text, is_array ? "]" : "}")) {
      return builder_.Refuse(is_array ? "expected values in brackets, such as [1, 2]"
                                      : R"(expected pairs in braces, such as {"a":1, "b":2})");
    }
    if (type_.id == TypeId::kStruct) builder_.AddEntry();
    for (bool more = !absl::StripAsciiWhitespace(text).empty(); more; ++item_count_) {
      const size_t end = FindOutside(text, ',');
      if (end == kNowhere) return builder_.Refuse("a quote or a bracket has no partner");
      const Conversion result = ParseItem(text.substr(0, end));
      if (result != Conversion::kOk) return result;
      more = end < text.size();
      text.remove_prefix(more ? end + 1 : end);
    }
    return type_.id == TypeId::kStruct ? FinishStruct(out, row) : builder_.Finish(out, row);
  }

 private:
  Conversion ParseItem(std::string_view item) {
    if (type_.id == TypeId::kArray) {
      builder_.AddEntry();
      return ParseField(0, item);
    }
    const size_t colon = FindOutside(item, ':');
    const bool is_pair = colon < item.size();
    if (type_.id == TypeId::kStruct && item_count_ == 0) by_name_ = is_pair;
    if (type_.id == TypeId::kStruct && !by_name_ && !is_pair) {
      return item_count_ < type_.fields->size() ? ParseField(item_count_, item) : Conversion::kOk;
    }
    if (type_.id == TypeId::kStruct && is_pair != by_name_) {
      return builder_.Refuse("name either all of the fields or none");
    }
    if (!is_pair) {
      return builder_.Refuse(fmt::format("entry {} needs a key, ':' and a value", item_count_ + 1));
    }
    const std::string_view key = item.substr(0, colon);
    const std::string_view value = item.substr(colon + 1);
    if (type_.id == TypeId::kStruct) return ParseNamedField(key, value);
    builder_.AddEntry();
    const Conversion result = ParseField(0, key);
    return result == Conversion::kOk ? ParseField(1, value) : result;
  }

  Conversion ParseNamedField(std::string_view key, std::string_view value) {
    key = absl::StripAsciiWhitespace(key);
    const std::string_view name = key.empty() ? key : Unquote(key, scratch_).value_or(key);
    const std::vector<TypeField>& fields = *type_.fields;
    size_t field = item_count_;
    const auto is_named = [&](const TypeField& f) { return absl::EqualsIgnoreCase(f.name, name); };
    if (field >= fields.size() || !is_named(fields[field])) {
      field = std::ranges::find_if(fields, is_named) - fields.begin();
    }
    if (field == fields.size()) {
      if (fit_ == Fit::kCast) return Conversion::kOk;
      return builder_.Refuse(fmt::format("there is no field `{}`", Excerpt(name)));
    }
    if (named_[field]) {
      return builder_.Refuse(fmt::format("the field `{}` comes twice", fields[field].name));
    }
    named_[field] = true;
    return ParseField(field, value);
  }

  Conversion ParseField(size_t field, std::string_view value) {
    value = absl::StripAsciiWhitespace(value);
    if (value.empty()) {
      return builder_.Refuse(fmt::format("entry {} lacks a value", item_count_ + 1));
    }
    Column& column = builder_[field];
    const size_t row = column.size() - 1;
    if (absl::EqualsIgnoreCase(value, "null")) {
      column.SetNull(row);
      return Conversion::kOk;
    }
    // As where JSON meets a column of numbers.
    if (column.type().is_numeric() && (value == "true" || value == "false")) {
      value = value == "true" ? "1" : "0";
    }
    const std::optional<std::string_view> text = Unquote(value, scratch_);
    if (!text) {
      return builder_.Refuse(
          fmt::format("{} has a bad escape, or text after its closing quote; write \\ as \\\\",
                      Excerpt(value)));
    }
    if (column.type().is_nested()) {
      return builder_.Settle(field, Parser(column.type(), fit_, fault_).Parse(*text, column, row));
    }
    const Conversion result = SetFromText(column, row, *text, fit_);
    if (result != Conversion::kOk && fault_ != nullptr) {
      fault_->cause = DescribeFailure(result, *text, column.type());
    }
    return builder_.Settle(field, result);
  }

  Conversion FinishStruct(Column& out, size_t row) {
    const size_t field_count = type_.fields->size();
    if (!by_name_ && item_count_ != field_count) {
      return builder_.Refuse(
          fmt::format("expected {} values, and there are {}", field_count, item_count_));
    }
    for (size_t field = 0; by_name_ && field < field_count; ++field) {
      if (!named_[field]) builder_[field].SetNull(0);
    }
    return builder_.Finish(out, row);
  }

  const Type& type_;
  Fit fit_;
  NestedFault* fault_;
  NestedBuilder builder_;
  size_t item_count_ = 0;
  std::string scratch_;

  // For a STRUCT.
  bool by_name_ = true;
  std::bitset<kMaxTypeFields> named_;
};

void AppendField(const Column& column, size_t row, std::string& out) {
  const Type& type = column.type();
  if (column.IsNull(row)) {
    out += "null";
  } else if (type.is_text()) {
    AppendJsonString(column.GetString(row), out);
  } else {
    const std::string_view quote = type.is_temporal() || type.is_address() ? "\"" : "";
    out += quote;
    AppendText(column, row, out);
    out += quote;
  }
}

}  // namespace

Conversion SetNestedFromText(Column& column, size_t row, std::string_view text, Fit fit) {
  return Parser(column.type(), fit, nullptr).Parse(text, column, row);
}

std::string DescribeNestedFailure(std::string_view text, const Type& type) {
  NestedFault fault{.cause = "its type does not convert"};
  Column probe(type);
  Parser(type, Fit::kExact, &fault).Parse(text, probe, probe.AddRow());
  return fault.Describe(text, type);
}

void AppendNestedText(const Column& column, size_t row, std::string& out) {
  const Type& type = column.type();
  Entries entries(type);
  const size_t count = entries.Unpack(column.GetString(row));
  const bool is_struct = type.id == TypeId::kStruct;
  out += type.id == TypeId::kArray ? '[' : '{';
  for (size_t entry = 0; entry < count; ++entry) {
    if (entry > 0) out += ", ";
    for (size_t field = 0; field < type.fields->size(); ++field) {
      if (field > 0) out += is_struct ? ", " : ":";
      if (is_struct) {
        AppendJsonString((*type.fields)[field].name, out);
        out += ':';
      }
      AppendField(entries[field], entry, out);
    }
  }
  out += type.id == TypeId::kArray ? ']' : '}';
}

}  // namespace thetis
