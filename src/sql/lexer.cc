#include "sql/lexer.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.h"

namespace thetis {
namespace {

bool IsDigit(char c) { return absl::ascii_isdigit(c); }
bool StartsWord(char c) { return absl::ascii_isalpha(c) || c == '_' || !absl::ascii_isascii(c); }
bool ContinuesWord(char c) { return StartsWord(c) || IsDigit(c) || c == '$'; }
bool StartsCharacter(char c) { return (static_cast<uint8_t>(c) & 0xC0) != 0x80; }

void AppendEscaped(char letter, std::string& out) {
  constexpr std::string_view kLetters = "0bnrtZ";
  constexpr std::array kMeanings = {'\0', '\b', '\n', '\r', '\t', '\x1A'};
  // These two keep their backslash, which LIKE needs.
  if (letter == '%' || letter == '_') out += '\\';
  const size_t index = kLetters.find(letter);
  out += index == std::string_view::npos ? letter : kMeanings[index];
}

}  // namespace

Token Lexer::Next() {
  SkipBlanksAndComments();
  const size_t start = position_;
  const Token::Kind kind = Scan();
  return {.kind = kind, .text = sql_.substr(start, position_ - start)};
}

std::string Lexer::Locate(const char* position) const {
  const std::string_view before(sql_.data(), position);
  const std::string_view after = sql_.substr(before.size());
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  return fmt::format("line {}, column {}, {}", std::ranges::count(before, '\n') + 1,
                     std::ranges::count_if(line, StartsCharacter) + 1,
                     after.empty()
                         ? "at the end of the statement"
                         : fmt::format("near '{}'", Excerpt(after.substr(0, after.find('\n')))));
}

void Lexer::FailSyntax(const char* position, std::string_view cause) const {
  Fail(ErrorCode::kSyntax, "Syntax error at {}: {}.", Locate(position), cause);
}

void Lexer::FailUnsupported(const char* position, std::string_view feature) const {
  Fail(ErrorCode::kUnsupported, "{} is not supported ({}).", feature, Locate(position));
}

// U+2000 to U+203F: the quotes, dashes and spaces that editors and web pages put in.
bool Lexer::AtTypography() const { return At(position_) == '\xE2' && At(position_ + 1) == '\x80'; }

void Lexer::SkipBlanksAndComments() {
  while (true) {
    const char c = At(position_);
    // Two dashes start a comment only before a blank, so that 1--1 is 2.
    const bool dashes =
        c == '-' && At(position_ + 1) == '-' && static_cast<uint8_t>(At(position_ + 2)) <= ' ';
    if (absl::ascii_isspace(c)) {
      ++position_;
    } else if (c == '#' || dashes) {
      position_ = std::min(sql_.find('\n', position_), sql_.size());
    } else if (c == '/' && At(position_ + 1) == '*') {
      SkipBlockComment();
    } else {
      return;
    }
  }
}

void Lexer::SkipBlockComment() {
  const char* start = &sql_[position_];
  if (At(position_ + 2) == '+') FailUnsupported(start, "A hint, /*+ ... */,");
  if (At(position_ + 2) == '!') FailUnsupported(start, "An executable comment, /*! ... */,");
  const size_t end = sql_.find("*/", position_ + 2);
  if (end == std::string_view::npos) FailSyntax(start, "this comment is never closed");
  position_ = end + 2;
}

Token::Kind Lexer::Scan() {
  if (position_ == sql_.size()) return Token::Kind::kEnd;
  const char c = sql_[position_];
  if (IsDigit(c) || (c == '.' && IsDigit(At(position_ + 1)))) return ScanNumber();
  if (StartsWord(c)) return ScanWord();
  if (c == '\'' || c == '"' || c == '`') {
    ScanQuoted();
    return c == '`' ? Token::Kind::kQuotedName : Token::Kind::kString;
  }
  ScanSymbol();
  return Token::Kind::kSymbol;
}

Token::Kind Lexer::ScanWord() {
  const char* start = &sql_[position_];
  if (AtTypography()) {
    FailSyntax(start,
               "SQL does not use curly quotes or typographic dashes and spaces. Retype them as "
               "straight quotes (' or \"), hyphens and plain spaces");
  }
  if (std::string_view("xXbB").contains(*start) && At(position_ + 1) == '\'') {
    FailUnsupported(start, "A hexadecimal or bit literal");
  }
  while (ContinuesWord(At(position_)) && !AtTypography()) ++position_;
  return Token::Kind::kWord;
}

Token::Kind Lexer::ScanNumber() {
  const char* start = &sql_[position_];
  if (*start == '0' && At(position_ + 1) == 'x') FailUnsupported(start, "A hexadecimal literal");
  Token::Kind kind = Token::Kind::kInteger;
  SkipDigits();
  if (At(position_) == '.') {
    kind = Token::Kind::kDecimal;
    ++position_;
    SkipDigits();
  }
  if (At(position_) == 'e' || At(position_) == 'E') {
    const char sign = At(position_ + 1);
    const size_t digits = position_ + (sign == '+' || sign == '-' ? 2 : 1);
    if (IsDigit(At(digits))) {
      kind = Token::Kind::kDouble;
      position_ = digits;
      SkipDigits();
    }
  }
  if (ContinuesWord(At(position_)) && !AtTypography()) {
    FailSyntax(start, "a number runs into a word. A name that starts with a digit needs backticks");
  }
  return kind;
}

void Lexer::SkipDigits() {
  while (IsDigit(At(position_))) ++position_;
}

void Lexer::ScanQuoted() {
  const size_t start = position_++;
  const char quote = sql_[start];
  while (position_ < sql_.size()) {
    const char c = sql_[position_++];
    if (c == quote) {
      if (At(position_) != quote) return;
      ++position_;
    } else if (c == '\\' && quote != '`') {
      ++position_;
    }
  }
  FailSyntax(&sql_[start], fmt::format("this {} is never closed", quote));
}

void Lexer::ScanSymbol() {
  static constexpr auto kLongSymbols = std::to_array<std::string_view>(
      {"<=>", "<=", ">=", "<>", "!=", "==", "||", "&&", "->>", "->", ":=", "@@"});
  const std::string_view rest = sql_.substr(position_);
  if (!std::string_view(",()[].;+-*/%^&|~!<>=:@?{}").contains(rest.front())) {
    FailSyntax(rest.data(), "this character cannot stand outside quotes");
  }
  const auto* symbol = std::ranges::find_if(kLongSymbols, [&](std::string_view candidate) {
    return candidate.front() == rest.front() && rest.starts_with(candidate);
  });
  position_ += symbol == kLongSymbols.end() ? 1 : symbol->size();
}

std::string Unquote(std::string_view quoted) {
  const char quote = quoted.front();
  const char escape = quote == '`' ? quote : '\\';
  std::string out;
  out.reserve(quoted.size() - 2);
  const char* next = quoted.data() + 1;
  const char* end = &quoted.back();
  while (true) {
    const char* special =
        std::find_if(next, end, [&](char c) { return c == quote || c == escape; });
    out.append(next, special);
    if (special == end) return out;
    AppendEscaped(special[1], out);
    next = special + 2;
  }
}

std::string QuoteName(std::string_view name) {
  return absl::StrCat("`", absl::StrReplaceAll(name, {{"`", "``"}}), "`");
}

std::string QuoteString(std::string_view text) {
  const std::string escaped = absl::StrReplaceAll(
      text, {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}, {"\r", "\\r"}, {{"\0", 1}, "\\0"}});
  return absl::StrCat("\"", escaped, "\"");
}

}  // namespace thetis
