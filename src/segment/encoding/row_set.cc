#include "segment/encoding/row_set.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "segment/encoding/bit_packing.h"
#include "segment/encoding/byte_io.h"

namespace thetis {
namespace {

uint64_t WordAt(const char* bits, size_t word) { return LoadFixed<uint64_t>(bits + (word * 8)); }

uint64_t LowMask(size_t bits) { return (uint64_t{1} << bits) - 1; }

// The position of the set bit that has `rank` set bits below it, without a branch.
unsigned SelectBit(uint64_t word, unsigned rank) {
  unsigned position = 0;
  for (unsigned half = 32; half > 0; half /= 2) {
    const auto below = static_cast<unsigned>(std::popcount((word >> position) & LowMask(half)));
    const unsigned pass = -static_cast<unsigned>(rank >= below);
    position += half & pass;
    rank -= below & pass;
  }
  return position;
}

[[noreturn]] void FailRowSet() { FailDamaged("a row set does not match its count"); }

}  // namespace

RowList RowRange(size_t begin, size_t end) {
  static const auto all = [] {
    std::array<StripeRow, kMaxStripeRows> rows{};
    std::ranges::iota(rows, 0);
    return rows;
  }();
  return RowList(all).subspan(begin, end - begin);
}

void RowSet::Encode(RowList rows, Bytes& out) const {
  if (size_bytes_ == 0) return;
  char* const first = out.extend(size_bytes_);
  // Both forms end in ascending bit positions. Each step rewrites the word in hand, so none
  // branches or waits for a load.
  const auto put_bits = [&](char* bits, auto position_of) {
    std::fill(bits, first + size_bytes_, 0);
    uint64_t word = 0;
    size_t word_index = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      const size_t position = position_of(i);
      word &= -static_cast<uint64_t>(position / 64 == word_index);
      word |= uint64_t{1} << (position % 64);
      word_index = position / 64;
      std::memcpy(bits + (word_index * 8), &word, sizeof(word));
    }
  };
  if (!is_elias_fano_) {
    put_bits(first, [&](size_t i) { return rows[i]; });
    return;
  }

  // A set with four rows has at most 14 low bits, so four fit in one write.
  const unsigned width = low_bits_;
  const uint64_t mask = LowMask(width);
  BitWriter low(first);
  size_t i = 0;
  for (; i + 4 <= rows.size(); i += 4) {
    low.Put((rows[i] & mask) | ((rows[i + 1] & mask) << width) |
                ((rows[i + 2] & mask) << (2 * width)) | ((rows[i + 3] & mask) << (3 * width)),
            4 * width);
  }
  for (; i < rows.size(); ++i) low.Put(rows[i] & mask, width);
  put_bits(first + PackedBytes(count_, width), [&](size_t n) { return (rows[n] >> width) + n; });
}

size_t RowSet::Decode(const char* encoded, size_t begin, size_t end, Buffer<StripeRow>& out) const {
  if (size_bytes_ == 0) {
    out.clear();
    if (count_ == 0) return 0;
    out.append(RowRange(begin, end));
    return begin;
  }
  out.reserve(is_elias_fano_ ? count_ : end - begin);
  StripeRow* next = out.data();
  const size_t before = is_elias_fano_ ? DecodeEliasFano(encoded, begin, end, next)
                                       : DecodeBitmap(encoded, begin, end, next);
  out.resize(next - out.data());
  const bool whole = begin == 0 && end == stripe_rows_;
  if (before + out.size() > count_ || (whole && out.size() != count_)) FailRowSet();
  return before;
}

size_t RowSet::DecodeBitmap(const char* encoded, size_t begin, size_t end, StripeRow*& next) const {
  size_t before = std::popcount(WordAt(encoded, begin / 64) & LowMask(begin % 64));
  for (size_t word = 0; word < begin / 64; ++word) before += std::popcount(WordAt(encoded, word));
  for (size_t word = begin / 64; word * 64 < end; ++word) {
    uint64_t bits = WordAt(encoded, word);
    if (word == begin / 64) bits &= ~LowMask(begin % 64);
    if (word == end / 64) bits &= LowMask(end % 64);
    for (; bits != 0; bits &= bits - 1) *next++ = (word * 64) + std::countr_zero(bits);
  }
  return before;
}

// The high bits have a 1 for each row, after as many 0s as that row's high part.
size_t RowSet::DecodeEliasFano(const char* encoded, size_t begin, size_t end,
                               StripeRow*& next) const {
  const unsigned width = low_bits_;
  const size_t low_bytes = PackedBytes(count_, width);
  const char* const high = encoded + low_bytes;
  const size_t word_count = (size_bytes_ - low_bytes + 7) / 8;

  size_t word = 0;
  uint64_t bits = WordAt(high, 0);
  size_t rank = 0;
  if (const size_t zeros_to_skip = begin >> width; zeros_to_skip > 0) {
    size_t left = zeros_to_skip;
    for (size_t zeros = 0; (zeros = std::popcount(~bits)) < left; left -= zeros) {
      if (++word == word_count) FailRowSet();
      bits = WordAt(high, word);
    }
    const unsigned last_zero = SelectBit(~bits, left - 1);
    rank = (word * 64) + last_zero + 1 - zeros_to_skip;
    bits &= ~LowMask(last_zero);
  }

  size_t before = rank;
  for (; rank < count_; ++rank, bits &= bits - 1) {
    while (bits == 0) {
      if (++word == word_count) FailRowSet();
      bits = WordAt(high, word);
    }
    const size_t low_bit = rank * width;
    const size_t row =
        (((word * 64) + std::countr_zero(bits) - rank) << width) |
        ((LoadFixed<uint32_t>(encoded + (low_bit / 8)) >> (low_bit % 8)) & LowMask(width));
    if (row >= end) break;
    *next = row;
    next += row >= begin ? 1 : 0;
    before += row >= begin ? 0 : 1;
  }
  return before;
}

}  // namespace thetis
