#include "segment/key_index.h"

#include <algorithm>

#include "segment/encoding/byte_io.h"
#include "segment/sort_key.h"

namespace thetis {
namespace {

constexpr size_t kRowsPerKey = 1024;

size_t BlockCount(size_t rows) { return (rows + kRowsPerKey - 1) / kRowsPerKey; }

}  // namespace

KeyRange KeyRange::Of(std::span<const ValueRange> key_columns) {
  KeyRange keys;
  for (const ValueRange& column : key_columns) {
    if (column.min && !column.admits_null) AppendSortKey(*column.min, keys.low);
    if (column.max) AppendSortKey(*column.max, keys.high);
    if (column.admits_null || !column.min || column.min != column.max) break;
  }
  return keys;
}

void KeyIndex::Encode(std::span<const RowBlock* const> blocks, std::span<const RowRef> rows,
                      size_t key_count, Bytes& out) {
  std::string key;
  for (size_t block = 0; block <= BlockCount(rows.size()); ++block) {
    const RowRef row = rows[std::min(block * kRowsPerKey, rows.size() - 1)];
    MakeSortKey(*blocks[row.block], row.row, key_count, key);
    PutSized(std::string_view(key).substr(0, kMaxKeyBytes), out);
  }
}

KeyIndex::KeyIndex(std::string_view encoded, size_t row_count)
    : encoded_(encoded), row_count_(row_count), keys_(BlockCount(row_count) + 1) {
  ByteReader in(encoded);
  for (std::string_view& key : keys_) key = in.Sized();
}

RowList KeyIndex::Find(std::string_view low, std::string_view high) const {
  low = low.substr(0, kMaxKeyBytes);
  const auto is_before = [&](std::string_view key) { return key < low; };
  const auto is_not_after = [&](std::string_view key) {
    return key.substr(0, high.size()) <= high;
  };
  // Block i lies between keys i and i + 1.
  const std::span<const std::string_view> keys = keys_;
  const auto ends = keys.subspan(1);
  const auto starts = keys.first(ends.size());
  const size_t first = std::ranges::partition_point(ends, is_before) - ends.begin();
  const size_t end = std::ranges::partition_point(starts, is_not_after) - starts.begin();
  if (first >= end) return {};
  return RowRange(first * kRowsPerKey, std::min(end * kRowsPerKey, row_count_));
}

}  // namespace thetis
