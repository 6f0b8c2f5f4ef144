#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "catalog/snapshot.h"

namespace thetis {

// The partitions that a write has had rows for, found by the sort key of a row's partition columns.
// It costs nothing for the table's other partitions. Their tablets are numbered from 0.
class MetPartitions {
 public:
  struct Tablets {
    uint32_t first = 0;
    uint32_t count = 0;
  };

  // Remembers the last partition, since rows often come in order. Threads may use their own at
  // once, but not during an Add.
  class Cursor {
   public:
    explicit Cursor(const MetPartitions& met) : met_(met) {}

    std::optional<Tablets> Find(std::string_view key);

   private:
    const MetPartitions& met_;
    std::string_view low_;
    std::string_view high_;
    Tablets tablets_;
  };

  // Makes `key`, which belongs in the partition, and perhaps its other keys, lead to it.
  void Add(const PartitionPtr& partition, const PartitionKey& key);

  // In the order of their tablets' numbers.
  const std::vector<PartitionPtr>& partitions() const { return partitions_; }
  uint32_t tablet_count() const { return tablet_count_; }

 private:
  struct Range {
    std::string_view low;
    Tablets tablets;
  };

  std::vector<PartitionPtr> partitions_;
  uint32_t tablet_count_ = 0;
  // By their ends, which like their starts lie in `range_keys_`.
  absl::btree_map<std::string_view, Range> ranges_;
  Arena range_keys_;
  absl::flat_hash_map<std::string, Tablets> by_listed_value_;
  absl::flat_hash_map<uint64_t, Tablets> lists_by_id_;
};

}  // namespace thetis
