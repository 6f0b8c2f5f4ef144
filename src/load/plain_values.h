#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/unaligned.h"
#include "load/find_byte.h"
#include "types/datetime.h"
#include "types/number.h"

// Shortcuts for values in the spelling that programs print, read eight bytes at a time from padded
// text. Each gives what SetFromText would, or nothing, which leaves the text to SetFromText.
namespace thetis {

inline constexpr size_t kMaxPlainDigits = 18;

// Adds `count` digits, at most 8, to the end of `value`. Returns false if one is not a digit.
[[gnu::always_inline]] inline bool AppendWordOfDigits(const char* text, size_t count,
                                                      uint64_t& value) {
  constexpr uint64_t kEachByte = 0x0101010101010101;
  uint64_t word = (LoadFixed<uint64_t>(text) ^ ('0' * kEachByte)) << (8 * (8 - count));
  if ((((word + ((0x80 - 10) * kEachByte)) | word) & (0x80 * kEachByte)) != 0) return false;
  word = ((word * 10) + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = ((word * 100) + (word >> 16)) & 0x0000FFFF0000FFFF;
  word = ((word * 10'000) + (word >> 32)) & 0xFFFFFFFF;
  value = (value * kPowersOfTen<uint64_t, 8>[count]) + word;
  return true;
}

// The same for one or more digits.
[[gnu::always_inline]] inline bool AppendDigits(std::string_view digits, uint64_t& value) {
  for (; digits.size() > 8; digits.remove_prefix(8)) {
    if (!AppendWordOfDigits(digits.data(), 8, value)) return false;
  }
  return !digits.empty() && AppendWordOfDigits(digits.data(), digits.size(), value);
}

// -12
[[gnu::always_inline]] inline std::optional<int64_t> ReadPlainInteger(std::string_view text) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  uint64_t value = 0;
  if (text.size() > kMaxPlainDigits || !AppendDigits(text, value)) return std::nullopt;
  return static_cast<int64_t>(negative ? -value : value);
}

// -12.5, times 10^`scale`.
[[gnu::always_inline]] inline std::optional<int64_t> ReadPlainDecimal(std::string_view text,
                                                                      size_t scale) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  const std::string_view whole(text.data(), FindByte(text.data(), text.data() + text.size(), '.'));
  uint64_t value = 0;
  if (whole.size() + scale > kMaxPlainDigits || !AppendDigits(whole, value)) return std::nullopt;
  if (whole.size() < text.size()) {
    text.remove_prefix(whole.size() + 1);
    if (text.size() > scale || !AppendDigits(text, value)) return std::nullopt;
    scale -= text.size();
  }
  value *= kPowersOfTen<uint64_t, kMaxPlainDigits>[scale];
  return static_cast<int64_t>(negative ? -value : value);
}

// A number that is too large if its `count` bytes are not all digits.
[[gnu::always_inline]] inline unsigned ReadTimePart(const char* text, size_t count) {
  constexpr unsigned kTooLarge = 10'000;
  uint64_t value = 0;
  return AppendWordOfDigits(text, count, value) ? value : kTooLarge;
}

inline constexpr size_t kPlainDateBytes = std::string_view("2026-03-01").size();

// 2026-03-01, as days since 1970.
inline std::optional<int32_t> ReadPlainDate(std::string_view text) {
  namespace chrono = std::chrono;
  if (text.size() != kPlainDateBytes || text[4] != '-' || text[7] != '-') return std::nullopt;
  const unsigned year = ReadTimePart(text.data(), 4);
  const unsigned month = ReadTimePart(&text[5], 2);
  const unsigned day = ReadTimePart(&text[8], 2);
  if (year > 9999 || month > 12 || day > 31) return std::nullopt;
  const chrono::year_month_day date{chrono::year(static_cast<int>(year)), chrono::month(month),
                                    chrono::day(day)};
  if (!date.ok()) return std::nullopt;
  return static_cast<int32_t>(chrono::sys_days(date).time_since_epoch().count());
}

// 2026-03-01 12:30:00, with up to `scale` digits of a fraction, as microseconds since 1970.
inline std::optional<int64_t> ReadPlainDateTime(std::string_view text, size_t scale) {
  constexpr size_t kWholeBytes = std::string_view("2026-03-01 12:30:00").size();
  if (text.size() < kWholeBytes || (text[10] != ' ' && text[10] != 'T') || text[13] != ':' ||
      text[16] != ':') {
    return std::nullopt;
  }
  const std::optional<int32_t> days = ReadPlainDate(text.substr(0, kPlainDateBytes));
  const int64_t hour = ReadTimePart(&text[11], 2);
  const int64_t minute = ReadTimePart(&text[14], 2);
  const int64_t second = ReadTimePart(&text[17], 2);
  if (!days || hour > 23 || minute > 59 || second > 59) return std::nullopt;
  uint64_t micros = 0;
  if (text.size() > kWholeBytes) {
    const std::string_view fraction = text.substr(kWholeBytes + 1);
    if (text[kWholeBytes] != '.' || fraction.size() > scale || !AppendDigits(fraction, micros)) {
      return std::nullopt;
    }
    micros *= kPowersOfTen<uint64_t, kMaxDateTimeScale>[kMaxDateTimeScale - fraction.size()];
  }
  const int64_t seconds = (hour * 3600) + (minute * 60) + second;
  return (*days * kMicrosPerDay) + (seconds * kMicrosPerSecond) + static_cast<int64_t>(micros);
}

}  // namespace thetis
