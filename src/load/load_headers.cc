#include "load/load_headers.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "base/error.h"

namespace thetis {
namespace {

[[noreturn]] void FailExpectedName(std::string_view header, std::string_view rest) {
  Fail(ErrorCode::kInvalidArgument,
       "The header '{}' needs a name at '{}'. Put commas between names, and backticks around one "
       "that holds a comma or an equals sign.",
       header, Excerpt(rest));
}

}  // namespace

std::string_view HeaderValue(const LoadHeaders& headers, std::string_view name) {
  const auto found = headers.find(name);
  return found == headers.end() ? std::string_view() : found->second;
}

std::optional<size_t> HeaderChoice(const LoadHeaders& headers, std::string_view name,
                                   std::initializer_list<std::string_view> choices) {
  const std::string_view value = HeaderValue(headers, name);
  if (value.empty()) return std::nullopt;
  const auto* const found = std::ranges::find_if(
      choices, [&](std::string_view choice) { return absl::EqualsIgnoreCase(choice, value); });
  if (found == choices.end()) {
    Fail(ErrorCode::kInvalidArgument, "The header '{}' must be {} or {}, not '{}'.", name,
         absl::StrJoin(choices.begin(), choices.end() - 1, ", "), choices.end()[-1],
         Excerpt(value));
  }
  return found - choices.begin();
}

std::optional<bool> HeaderFlag(const LoadHeaders& headers, std::string_view name) {
  return HeaderChoice(headers, name, {"true", "false"}).transform([](size_t index) {
    return index == 0;
  });
}

std::optional<int32_t> HeaderNumber(const LoadHeaders& headers, std::string_view name,
                                    int32_t min) {
  const std::string_view value = HeaderValue(headers, name);
  if (value.empty()) return std::nullopt;
  int32_t number = 0;
  if (!absl::SimpleAtoi(value, &number) || number < min) {
    Fail(ErrorCode::kInvalidArgument,
         "The header '{}' must be a whole number of at least {}, not '{}'.", name, min,
         Excerpt(value));
  }
  return number;
}

std::vector<std::string> HeaderNames(const LoadHeaders& headers, std::string_view name) {
  std::vector<std::string> names;
  for (std::string_view rest = HeaderValue(headers, name); !rest.empty();) {
    names.push_back(TakeName(rest, name));
    if (!rest.empty() && !absl::ConsumePrefix(&rest, ",")) FailExpectedName(name, rest);
  }
  return names;
}

std::string TakeName(std::string_view& text, std::string_view header) {
  const std::string_view start = text = absl::StripLeadingAsciiWhitespace(text);
  const bool is_quoted = absl::ConsumePrefix(&text, "`");
  std::string_view name = text.substr(0, text.find_first_of(is_quoted ? "`" : ",="));
  text.remove_prefix(name.size());
  if (!is_quoted) name = absl::StripTrailingAsciiWhitespace(name);
  if (name.empty() || (is_quoted && !absl::ConsumePrefix(&text, "`"))) {
    FailExpectedName(header, start);
  }
  text = absl::StripLeadingAsciiWhitespace(text);
  if (!text.empty() && !text.starts_with(',') && !text.starts_with('=')) {
    FailExpectedName(header, start);
  }
  return std::string(name);
}

void RefuseHeaders(const LoadHeaders& headers, std::initializer_list<IdleHeader> idle,
                   std::string_view advice) {
  for (const auto& [name, accepted] : idle) {
    const std::string_view value = HeaderValue(headers, name);
    if (!value.empty() && !absl::EqualsIgnoreCase(value, accepted)) {
      Fail(ErrorCode::kUnsupported, "The header '{}: {}' is not supported{}", name, Excerpt(value),
           advice);
    }
  }
}

}  // namespace thetis
