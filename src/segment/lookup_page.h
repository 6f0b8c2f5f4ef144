#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/buffer.h"
#include "types/column.h"

namespace thetis {

// Some values of a column, in a compact form from which any one is read in constant time.
class LookupPage {
 public:
  // `values` has 1 to kScanBatchRows rows.
  explicit LookupPage(const Column& values);

  size_t memory_bytes() const { return sizeof(*this) + bytes_.size() + kBufferPadding; }

  // In both, the column has the physical type of the page.
  void AppendTo(size_t row, Column& out) const;
  // Against the first row of `key`, which is neither NULL nor a floating-point number.
  std::strong_ordering Compare(size_t row, const Column& key) const;

 private:
  // Integers that are bit-packed from a base, somewhere in `bytes_`.
  struct Packed {
    int64_t base = 0;
    uint32_t offset = 0;
    uint32_t width = 0;
  };

  Packed Pack(std::span<const int64_t> words);
  template <typename T>
  void PackNumbers(std::span<const T> values);
  void PackStrings(const Column& values);

  int64_t At(const Packed& words, size_t index) const;
  template <typename T>
  T NumberAt(size_t row) const;
  std::string_view StringAt(size_t row) const;

  Bytes bytes_;
  Packed nulls_;
  // A number's low and high words. For strings: where each distinct one starts in the text, and,
  // if they repeat, which one each row has.
  Packed first_;
  Packed second_;
  bool has_codes_ = false;
  size_t text_offset_ = 0;
};

}  // namespace thetis
