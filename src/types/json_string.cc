#include "types/json_string.h"

#include <simdjson.h>

#include <cstdint>
#include <cstring>

namespace thetis {
namespace {

bool NeedsEscape(char c) { return static_cast<uint8_t>(c) < ' ' || c == '"' || c == '\\'; }

// NeedsEscape for any of eight bytes.
bool AnyNeedsEscape(uint64_t bytes) {
  constexpr uint64_t kEachByte = 0x0101010101010101;
  const auto borrows = [](uint64_t lanes, uint64_t limit) { return lanes - (kEachByte * limit); };
  const uint64_t found = borrows(bytes, ' ') | borrows(bytes ^ (kEachByte * '"'), 1) |
                         borrows(bytes ^ (kEachByte * '\\'), 1);
  return (found & ~bytes & (kEachByte * 0x80)) != 0;
}

// The bytes at the start of `text` that print as they are.
size_t CountPlain(std::string_view text) {
  size_t count = 0;
  for (uint64_t bytes = 0; count + sizeof(bytes) <= text.size(); count += sizeof(bytes)) {
    std::memcpy(&bytes, text.data() + count, sizeof(bytes));
    if (AnyNeedsEscape(bytes)) break;
  }
  while (count < text.size() && !NeedsEscape(text[count])) ++count;
  return count;
}

void AppendEscape(char c, std::string& out) {
  constexpr std::string_view kNamed = "\"\\\b\f\n\r\t";
  constexpr std::string_view kNames = "\"\\bfnrt";
  constexpr std::string_view kHex = "0123456789abcdef";
  out += '\\';
  if (const size_t index = kNamed.find(c); index != std::string_view::npos) {
    out += kNames[index];
  } else {
    out += {'u', '0', '0', kHex[c / 16], kHex[c % 16]};
  }
}

}  // namespace

void AppendJsonString(std::string_view text, std::string& out) {
  out += '"';
  while (true) {
    const size_t plain = CountPlain(text);
    out.append(text.data(), plain);
    if (plain == text.size()) break;
    AppendEscape(text[plain], out);
    text.remove_prefix(plain + 1);
  }
  out += '"';
}

bool DecodeJsonString(std::string_view quoted, std::string& text) {
  // Longer strings get a parser of their own, so that no thread keeps the memory that they need.
  constexpr size_t kSharedParserBytes = size_t{64} << 10;
  thread_local simdjson::dom::parser shared;
  simdjson::dom::parser own;
  simdjson::dom::parser& parser = quoted.size() <= kSharedParserBytes ? shared : own;
  std::string_view decoded;
  if (parser.parse(quoted.data(), quoted.size()).get(decoded) != simdjson::SUCCESS) return false;
  text = decoded;
  return true;
}

}  // namespace thetis
