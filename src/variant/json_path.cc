#include "variant/json_path.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/error.h"
#include "types/json_string.h"

namespace thetis {

class JsonPath::Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), rest_(absl::StripAsciiWhitespace(text)) {
    if (!Accept("$")) Refuse("it must start with $");
  }

  std::string_view rest() const { return rest_; }

  Step Next() {
    if (Accept("**")) {
      // Each further one would multiply the matches by the document's depth.
      if (std::exchange(has_every_level_, true)) Refuse("it may hold ** only once");
      if (rest_.empty()) Refuse("a step must follow **");
      return {.kind = Step::Kind::kEveryLevel};
    }
    if (Accept("[") || Accept(".[")) return ParseElement();
    if (!Accept(".")) Refuse("a step starts with '.' or '['");
    if (!rest_.starts_with("**") && Accept("*")) return {.kind = Step::Kind::kEveryMember};
    return {.kind = Step::Kind::kMember, .key = rest_.starts_with('"') ? TakeQuoted() : TakeBare()};
  }

 private:
  bool Accept(std::string_view mark) { return absl::ConsumePrefix(&rest_, mark); }

  std::string_view Take(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  Step ParseElement() {
    std::string_view index = absl::StripAsciiWhitespace(Take(rest_.find(']')));
    if (!Accept("]")) Refuse("a '[' is never closed");
    if (index == "*") return {.kind = Step::Kind::kEveryElement};
    const bool from_last = absl::ConsumePrefix(&index, "last");
    Step step{.kind = Step::Kind::kElementFromEnd};
    if (from_last && index.empty()) return step;
    index = absl::StripLeadingAsciiWhitespace(index);
    const bool is_negative = absl::ConsumePrefix(&index, "-");
    if (!absl::SimpleAtoi(index, &step.index) || (from_last && !is_negative)) {
      Refuse("brackets hold a position from 0, last, last-N or *");
    }
    if (from_last) return step;
    if (is_negative && step.index > 0) {
      --step.index;
    } else {
      step.kind = Step::Kind::kElement;
    }
    return step;
  }

  std::string TakeQuoted() {
    size_t end = 1;
    while (end < rest_.size() && rest_[end] != '"') end += rest_[end] == '\\' ? 2 : 1;
    std::string key;
    if (!DecodeJsonString(Take(end + 1), key)) Refuse("a quoted key must be a JSON string");
    return key;
  }

  std::string TakeBare() {
    const std::string_view key = Take(rest_.find_first_of(".[*"));
    if (key.empty()) Refuse("a key must follow '.'");
    return std::string(key);
  }

  [[noreturn]] void Refuse(std::string_view cause) const {
    Fail(ErrorCode::kInvalidArgument,
         "'{}' is not a valid JSON path: {}. Write it like $.items[0].name.", Excerpt(text_),
         cause);
  }

  std::string_view text_;
  std::string_view rest_;
  bool has_every_level_ = false;
};

JsonPath::JsonPath(std::string_view text) {
  Parser parser(text);
  std::string_view rest = parser.rest();
  while (!parser.rest().empty()) {
    Step step = parser.Next();
    if (steps_.empty() && step.kind == Step::Kind::kMember) {
      leading_keys_.push_back(std::move(step.key));
      rest = parser.rest();
    } else {
      steps_.push_back(std::move(step));
    }
  }
  rest_ = absl::StrCat("$", rest);
}

bool JsonPath::has_wildcard() const {
  return std::ranges::any_of(
      steps_, [](const Step& step) { return step.kind >= Step::Kind::kEveryMember; });
}

void JsonPath::Match(const VariantView& document, std::vector<VariantView>& matches) const {
  if (const std::optional<VariantView> value = document.Seek(leading_keys_)) {
    MatchFrom(0, *value, matches);
  }
}

// All but one of the calls within each other go down a level, so the document bounds their depth.
void JsonPath::MatchFrom(size_t step_index, const VariantView& value,
                         std::vector<VariantView>& matches) const {
  using Kind = Step::Kind;
  if (step_index == steps_.size()) {
    matches.push_back(value);
    return;
  }
  const Step& step = steps_[step_index];
  const auto follow = [&](const VariantView& next) { MatchFrom(step_index + 1, next, matches); };
  const size_t elements = value.kind() == VariantView::Kind::kArray ? value.size() : 0;
  const size_t members = value.kind() == VariantView::Kind::kObject ? value.size() : 0;
  switch (step.kind) {
    case Kind::kMember:
      if (const std::optional<VariantView> member = value.Seek({&step.key, 1})) follow(*member);
      break;
    case Kind::kElement:
      if (step.index < elements) follow(value.ValueAt(step.index));
      break;
    case Kind::kElementFromEnd:
      if (step.index < elements) follow(value.ValueAt(elements - 1 - step.index));
      break;
    case Kind::kEveryMember:
      for (size_t i = 0; i < members; ++i) follow(value.ValueAt(i));
      break;
    case Kind::kEveryElement:
      for (size_t i = 0; i < elements; ++i) follow(value.ValueAt(i));
      break;
    case Kind::kEveryLevel:
      follow(value);
      for (size_t i = 0; i < elements + members; ++i) {
        MatchFrom(step_index, value.ValueAt(i), matches);
      }
      break;
  }
}

}  // namespace thetis
