#include "table/block_keys.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "segment/key_sorter.h"

namespace thetis {

BlockKeys::BlockKeys(Blocks blocks, size_t key_count, TaskPool* pool) : keys_(blocks.size()) {
  ForEachIndex(pool, blocks.size(), [&](size_t i) { keys_[i].emplace(*blocks[i], key_count); });
}

Buffer<RowRef> BlockKeys::Sort(Buffer<RowRef> rows) const {
  if (std::ranges::is_sorted(rows, {}, [&](RowRef row) { return KeyOf(row); })) return rows;
  Buffer<uint32_t> order(rows.size());
  std::ranges::iota(order, 0);
  SortByKey(order, [&](uint32_t index) { return KeyOf(rows[index]); });
  Buffer<RowRef> sorted(rows.size());
  std::ranges::transform(order, sorted.begin(), [&](uint32_t index) { return rows[index]; });
  return sorted;
}

KeyGroups BlockKeys::Group(Buffer<RowRef> rows) const {
  KeyGroups groups{.rows = Sort(std::move(rows))};
  const std::span<const RowRef> sorted = groups.rows;
  groups.ends.reserve(sorted.size());
  for (uint32_t end = 1; end <= sorted.size(); ++end) {
    if (end == sorted.size() || KeyOf(sorted[end]) != KeyOf(sorted[end - 1]))
      groups.ends.push_back(end);
  }
  return groups;
}

}  // namespace thetis
