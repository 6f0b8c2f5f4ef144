#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include "base/unaligned.h"
#include "variant/leaf.h"

// JSON numbers to leaves, losing nothing. One without an exponent whose digits fit a word is exact
// and keeps its scale: 1.50 is 150 with tag 2. Negative zero is a double, and so is a number with
// an exponent if the double prints as the same value. So a double leaf stands for its shortest
// digits.
namespace thetis {

struct JsonNumber {
  enum class Form : uint8_t {
    kInvalid,
    kLeaf,
    kLong,  // Valid, but no word holds it: pass its text to VariantBuilder::AddNumber.
  };

  Leaf leaf() const { return {.tag = tag, .word = word}; }

  Form form = Form::kInvalid;
  LeafTag tag = kIntegerTag;  // Of kLeaf.
  int64_t word = 0;           // Of kLeaf.
  const char* end = nullptr;  // Just past a valid number.
};

// Reads all of `text`, which needs no padding.
JsonNumber ParseJsonNumber(std::string_view text);

// Reads the number that starts at `text`. A byte that belongs in no number must end it, and 40 from
// its start must be readable. The caller checks that what stands at `end` may follow a value.
JsonNumber ScanJsonNumber(const char* text);

// The commonest value in JSON, in half the steps of ScanJsonNumber: a positive integer of up to
// eight digits, followed by a comma or a closing brace. Otherwise 0. Nine bytes must be readable.
[[gnu::always_inline]] inline int64_t ScanShortIntegerMember(const char* text) {
  static_assert(std::endian::native == std::endian::little);
  constexpr uint64_t kEachByte = 0x0101010101010101;
  uint64_t lanes = LoadFixed<uint64_t>(text) ^ (kEachByte * '0');
  const uint64_t above_nine = ((lanes + (kEachByte * 0x76)) | lanes) & (kEachByte * 0x80);
  // The highest bit stands for a ninth byte. Counting the zeros of 0 would take a branch.
  const unsigned count = (std::countr_zero((above_nine >> 7) | (uint64_t{1} << 63)) + 1U) / 8;
  // A table, since which of the two comes is unpredictable.
  static constexpr auto kEndsMember = [] {
    std::array<bool, 256> table{};
    table[','] = table['}'] = true;
    return table;
  }();
  if (!kEndsMember[static_cast<uint8_t>(text[count])] || *text < '1' || *text > '9') return 0;
  // Shifts out what follows the digits, and joins them in twos, then fours, then eights.
  lanes <<= 64 - (8 * count);
  lanes = ((lanes * ((10 << 8) + 1)) >> 8) & 0x00FF00FF00FF00FF;
  lanes = ((lanes * ((100 << 16) + 1)) >> 16) & 0x0000FFFF0000FFFF;
  return static_cast<int64_t>((lanes * ((uint64_t{10000} << 32) + 1)) >> 32);
}

}  // namespace thetis
