#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/buffer.h"
#include "segment/encoding/bit_packing.h"

namespace thetis {

// A row's number in its stripe.
using StripeRow = uint16_t;
inline constexpr size_t kMaxStripeRows = size_t{1} << 16;

// Rows of one stripe, ascending.
using RowList = std::span<const StripeRow>;

// The rows from `begin` up to `end`, in memory that is never freed.
RowList RowRange(size_t begin, size_t end);

inline bool IsContiguous(RowList rows) {
  return rows.empty() || size_t{rows.back()} - rows.front() + 1 == rows.size();
}

// How the rows that have a value are stored: as nothing if all do, a bitmap if many do, else in
// Elias-Fano code. The two counts alone decide the form and its size.
class RowSet {
 public:
  RowSet(size_t count, size_t stripe_rows) : count_(count), stripe_rows_(stripe_rows) {
    if (count == 0 || count == stripe_rows) return;
    if (count * 4 > stripe_rows) {
      size_bytes_ = PackedBytes(stripe_rows, 1);
    } else {
      UseEliasFano();
    }
  }

  // For rows that may each come many times, which is always in Elias-Fano code.
  static RowSet WithRepeats(size_t count, size_t stripe_rows) {
    RowSet set(0, stripe_rows);
    set.count_ = count;
    if (count > 0) set.UseEliasFano();
    return set;
  }

  size_t size_bytes() const { return size_bytes_; }

  // `rows` has the count given at construction.
  void Encode(RowList rows, Bytes& out) const;

  // Replaces `out` with the set's rows from `begin` up to `end`, and returns how many it has before
  // `begin`. `encoded` has size_bytes() and is followed by kBufferPadding.
  size_t Decode(const char* encoded, size_t begin, size_t end, Buffer<StripeRow>& out) const;

 private:
  void UseEliasFano() {
    is_elias_fano_ = true;
    if (count_ < stripe_rows_) {
      // The floor of log2(stripe_rows / count), with no division.
      low_bits_ = std::bit_width(stripe_rows_) - std::bit_width(count_);
      low_bits_ -= (count_ << low_bits_) > stripe_rows_ ? 1 : 0;
    }
    size_bytes_ =
        PackedBytes(count_, low_bits_) + PackedBytes(count_ + (stripe_rows_ >> low_bits_), 1);
  }

  size_t DecodeBitmap(const char* encoded, size_t begin, size_t end, StripeRow*& next) const;
  size_t DecodeEliasFano(const char* encoded, size_t begin, size_t end, StripeRow*& next) const;

  size_t count_;
  size_t stripe_rows_;
  bool is_elias_fano_ = false;
  // Elias-Fano: the bits of each row that are stored as they are.
  unsigned low_bits_ = 0;
  size_t size_bytes_ = 0;
};

}  // namespace thetis
