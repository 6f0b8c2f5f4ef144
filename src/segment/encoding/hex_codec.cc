#include "segment/encoding/hex_codec.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

namespace thetis {
namespace {

constexpr size_t kMinLength = 8;
constexpr size_t kMaxLength = 128;
// Stands in a pattern where the strings differ. No UTF-8 has this byte.
constexpr char kDigit = '\xFF';
// Bytes are moved this many at a time, overshooting into what is written next or into padding.
constexpr size_t kStep = 16;

// A stretch of digits in a pattern, at most kStep long.
struct Field {
  size_t offset;
  size_t size;
};

std::vector<Field> FieldsOf(std::string_view pattern, size_t& digit_count) {
  std::vector<Field> fields;
  for (size_t offset = 0; offset < pattern.size(); ++offset) {
    if (pattern[offset] != kDigit) continue;
    if (fields.empty() || fields.back().offset + fields.back().size != offset ||
        fields.back().size == kStep) {
      fields.push_back({.offset = offset, .size = 0});
    }
    ++fields.back().size;
    ++digit_count;
  }
  return fields;
}

// Decimal digits alone, as in times and counters, are far from random and compress better.
bool LooksLikeRandomHex(std::span<const uint8_t> digits) {
  constexpr size_t kSampleDigits = 1024;
  const auto is_letter = [](uint8_t digit) { return static_cast<uint8_t>(digit - 'a') < 6; };
  const std::span<const uint8_t> sample = digits.first(std::min(digits.size(), kSampleDigits));
  uint16_t letters = 0;
  for (const uint8_t digit : sample) letters += is_letter(digit) ? 1 : 0;
  if (size_t{letters} * 4 <= sample.size()) return false;
  uint8_t others = 0;
  for (const uint8_t digit : digits) {
    others |= uint8_t{!is_letter(digit)} & uint8_t{static_cast<uint8_t>(digit - '0') > 9};
  }
  return others == 0;
}

// From two digits to their byte.
uint8_t ValueOf(uint16_t pair) {
  const uint16_t values = (pair & 0x0F0F) + (((pair >> 6) & 0x0101) * 9);
  return values | (values >> 4);
}

uint8_t DigitOf(uint8_t value) { return value + (value > 9 ? 'a' - 10 : '0'); }

}  // namespace

bool TryEncodeHexIds(std::string_view text, size_t count, Bytes& out) {
  const size_t length = text.size() / count;
  if (length < kMinLength || length > kMaxLength) return false;
  std::array<uint8_t, kMaxLength> differences{};
  for (size_t start = length; start < text.size(); start += length) {
    for (size_t offset = 0; offset < length; offset += kStep) {
      for (size_t i = offset; i < offset + kStep; ++i) {
        differences[i] |= text.data()[start + i] ^ text.data()[i];
      }
    }
  }
  std::string pattern(text.substr(0, length));
  for (size_t i = 0; i < length; ++i) {
    if (differences[i] != 0) pattern[i] = kDigit;
  }

  size_t digit_count = 0;
  const std::vector<Field> fields = FieldsOf(pattern, digit_count);
  Buffer<uint8_t> digits(count * digit_count);
  uint8_t* next = digits.data();
  for (size_t start = 0; start < text.size(); start += length) {
    for (const Field& field : fields) {
      std::memcpy(next, text.data() + start + field.offset, kStep);
      next += field.size;
    }
  }
  if (!LooksLikeRandomHex(digits)) return false;

  digits.push_back('0');
  PutSized(pattern, out);
  const size_t pairs = digits.size() / 2;
  const char* const source = digits.bytes().data();
  char* const packed = out.extend(pairs);
  for (size_t i = 0; i < pairs; ++i) {
    packed[i] = static_cast<char>(ValueOf(LoadFixed<uint16_t>(source + (2 * i))));
  }
  return true;
}

void DecodeHexIds(ByteReader& in, size_t count, size_t first, Arena& arena,
                  std::span<std::string_view> out) {
  const std::string_view pattern = in.Take(in.VarintUpTo(kMaxLength));
  size_t digit_count = 0;
  const std::vector<Field> fields = FieldsOf(pattern, digit_count);
  const size_t first_digit = first * digit_count;
  const std::string_view packed = in.Take(((count * digit_count) + 1) / 2)
                                      .substr(first_digit / 2, (out.size() * digit_count / 2) + 1);
  Buffer<uint8_t> digits(packed.size() * 2);
  uint8_t* next = digits.data();
  for (size_t i = 0; i < packed.size(); ++i) {
    next[2 * i] = DigitOf(packed[i] & 15);
    next[(2 * i) + 1] = DigitOf(static_cast<uint8_t>(packed[i]) >> 4);
  }

  next += first_digit % 2;
  char* text = arena.Allocate(out.size() * pattern.size());
  for (std::string_view& value : out) {
    // Left to right, each stretch of the pattern and then each field mends the last one's
    // overshoot.
    size_t done = 0;
    const auto copy_pattern_up_to = [&](size_t end) {
      for (; done < end; done += kStep) std::memcpy(text + done, pattern.data() + done, kStep);
    };
    for (const Field& field : fields) {
      copy_pattern_up_to(field.offset);
      std::memcpy(text + field.offset, next, kStep);
      next += field.size;
      done = field.offset + field.size;
    }
    copy_pattern_up_to(pattern.size());
    value = {text, pattern.size()};
    text += pattern.size();
  }
}

}  // namespace thetis
