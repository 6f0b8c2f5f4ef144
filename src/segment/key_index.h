#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "segment/encoding/row_set.h"
#include "segment/row_block.h"
#include "types/value_range.h"

namespace thetis {

// The sort keys that a filter lets through. By default, all.
struct KeyRange {
  // Narrows by the range of each key column in turn, for as long as those before it are one value.
  static KeyRange Of(std::span<const ValueRange> key_columns);

  bool is_everything() const { return low.empty() && high.empty(); }

  std::string low;
  // Keys that start with it are inside too.
  std::string high;
};

// One stripe's sparse index: the start of the sort key of every so many rows, and of the last.
class KeyIndex {
 public:
  static constexpr size_t kMaxKeyBytes = 64;

  static void Encode(std::span<const RowBlock* const> blocks, std::span<const RowRef> rows,
                     size_t key_count, Bytes& out);

  // `encoded` outlives the index.
  KeyIndex(std::string_view encoded, size_t row_count);

  std::string_view encoded() const { return encoded_; }

  // These are cut to kMaxKeyBytes.
  std::string_view first_key() const { return keys_.front(); }
  std::string_view last_key() const { return keys_.back(); }

  // A stretch of rows that holds all those in `range`.
  RowList Find(const KeyRange& range) const { return Find(range.low, range.high); }
  RowList Find(std::string_view low, std::string_view high) const;

 private:
  std::string_view encoded_;
  size_t row_count_;
  std::vector<std::string_view> keys_;
};

}  // namespace thetis
