#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "catalog/catalog.h"
#include "table/partition_layout.h"

namespace thetis {

// The most partitions that one write makes.
inline constexpr size_t kMaxAutoPartitionsPerWrite = 4096;

// The AUTO partitions that writes have made and not yet committed. Writes that need the same one
// each make their own, and the later commit puts its rows in the earlier one's. That takes the same
// number of buckets, which they agree on here. Thread-safe.
class PendingPartitions {
 public:
  explicit PendingPartitions(Catalog& catalog) : catalog_(catalog) {}

  // The spec's bucket count gives way to that of any other write that may make the same partition.
  PartitionPtr Make(uint64_t table_id, PartitionSpec spec);

 private:
  Catalog& catalog_;
  std::mutex mutex_;
  // By table. Those of one table that are still held all have as many buckets.
  std::map<uint64_t, std::deque<std::weak_ptr<const Partition>>> made_;
};

// Makes the partitions that one write to an AUTO table needs, with Doris's names.
class AutoPartitionMaker {
 public:
  // The table outlives it.
  AutoPartitionMaker(PendingPartitions& pending, const Table& table);

  // For a key that neither the table nor an earlier call has one for. Fails with kLimitExceeded.
  PartitionPtr MakeFor(const PartitionKey& key);

 private:
  PartitionSpec RangeAround(const PartitionKey& key) const;
  PartitionSpec ListOf(const PartitionKey& key) const;

  PendingPartitions& pending_;
  const Table& table_;
  uint32_t bucket_count_;
  size_t made_count_ = 0;
  // Of the table's partitions and the new ones.
  absl::flat_hash_set<std::string> names_;
  size_t tablet_count_ = 0;
};

}  // namespace thetis
