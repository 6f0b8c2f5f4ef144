#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "segment/row_block.h"
#include "types/column.h"
#include "types/value_range.h"

// Keys as bytes that sort as the values do, NULL first. No key is the start of another, and an
// integer's key does not depend on its type's width. Segments and bucket choice depend on them.
namespace thetis {

void AppendSortKey(const Scalar& value, std::string& key);
void AppendSortKey(const Column& column, size_t row, std::string& key);
// Replaces `key` with that of a row's first `key_count` columns.
void MakeSortKey(const RowBlock& block, size_t row, size_t key_count, std::string& key);

// The key of each row of a block.
class SortKeys {
 public:
  SortKeys(const RowBlock& block, std::span<const uint32_t> columns);
  // From the first `key_count` columns.
  SortKeys(const RowBlock& block, size_t key_count);

  std::string_view operator[](size_t row) const {
    return {bytes_.data() + ends_[row], bytes_.data() + ends_[row + 1]};
  }

 private:
  std::string bytes_;
  Buffer<size_t> ends_;
};

}  // namespace thetis
