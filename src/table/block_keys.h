#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/task_pool.h"
#include "segment/row_block.h"
#include "segment/sort_key.h"

namespace thetis {

using Blocks = std::span<const RowBlock* const>;

// Calls `body` with 0 to count - 1: as TaskPool::ParallelFor or, without a pool, in turn.
void ForEachIndex(TaskPool* pool, size_t count, const auto& body) {
  if (pool != nullptr) {
    pool->ParallelFor(count, body);
  } else {
    for (size_t index = 0; index < count; ++index) body(index);
  }
}

// Rows in the order of their keys, and of their arrival where those are equal.
struct KeyGroups {
  size_t size() const { return ends.size(); }
  std::span<const RowRef> operator[](size_t group) const {
    return {rows.data() + (group == 0 ? 0 : ends[group - 1]), rows.data() + ends[group]};
  }
  void EndGroup() { ends.push_back(rows.size()); }

  Buffer<RowRef> rows;
  Buffer<uint32_t> ends;
};

// The sort key of every row in a list of blocks. Thread-safe.
class BlockKeys {
 public:
  // Without a pool, the calling thread does all the work.
  BlockKeys(Blocks blocks, size_t key_count, TaskPool* pool);

  // Both keep the order of rows with equal keys.
  Buffer<RowRef> Sort(Buffer<RowRef> rows) const;
  KeyGroups Group(Buffer<RowRef> rows) const;

 private:
  std::string_view KeyOf(RowRef row) const { return (*keys_[row.block])[row.row]; }

  std::vector<std::optional<SortKeys>> keys_;
};

}  // namespace thetis
