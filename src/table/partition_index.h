#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <cstdint>

#include "catalog/snapshot.h"

namespace thetis {

// Table::FindPartition for a caller that may want few partitions or all: it searches the first few
// times, and then builds a map. The table outlives it, and does not change meanwhile.
class PartitionIndex {
 public:
  explicit PartitionIndex(const Table& table) : table_(table) {}

  PartitionPtr Find(uint64_t partition_id) {
    if (++lookup_count_ <= kMaxSearches) return table_.FindPartition(partition_id);
    if (by_id_.empty()) {
      for (const auto* list : {&table_.partitions, &table_.temporary_partitions}) {
        for (const PartitionPtr& partition : *list) by_id_.emplace(partition->id, &partition);
      }
    }
    const auto found = by_id_.find(partition_id);
    return found == by_id_.end() ? nullptr : *found->second;
  }

 private:
  static constexpr size_t kMaxSearches = 16;

  const Table& table_;
  size_t lookup_count_ = 0;
  absl::flat_hash_map<uint64_t, const PartitionPtr*> by_id_;
};

}  // namespace thetis
