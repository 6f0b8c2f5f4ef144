#pragma once

#include <absl/container/flat_hash_set.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "catalog/catalog.h"

namespace thetis {

// In all of a table's partitions together.
inline constexpr size_t kMaxTablets = size_t{1} << 20;

// A partition that is yet to be made.
struct PartitionSpec {
  std::string name;
  PartitionBounds bounds;
  uint32_t bucket_count = 0;
};

PartitionSpec SpecOf(const Partition& partition);
PartitionPtr MakePartition(PartitionSpec spec, Catalog& catalog);

// The names and bounds that a partitioned table's partitions take, for checking changes to them.
// Temporary partitions share names and limits with the others, but may overlap them.
class PartitionLayout {
 public:
  explicit PartitionLayout(const Table& table);

  // Fails with kPartitionExists for a name, kInvalidArgument for an overlap, or kLimitExceeded, and
  // then changes nothing.
  void Add(const PartitionSpec& partition, bool is_temporary);
  void Remove(const Partition& partition, bool is_temporary);

  bool Has(const std::string& name) const { return names_.contains(name); }
  // Fails with kPartitionExists if the name is taken.
  void CheckNameIsFree(const std::string& name) const;
  // Where a range that is given only its end starts: at the end of the one before it.
  PartitionKey LowBoundBelow(const PartitionKey& high, bool is_temporary) const;

 private:
  struct Owner {
    std::string name;
    PartitionKey low;
  };
  // By the end of a range, or by each value of a list.
  using Owners = std::map<PartitionKey, Owner>;

  void CheckOverlap(const PartitionSpec& partition, const Owners& owners) const;
  void Record(const std::string& name, const PartitionBounds& bounds, size_t bucket_count,
              bool is_temporary);

  std::string table_name_;
  std::shared_ptr<const TableSchema> schema_;
  absl::flat_hash_set<std::string> names_;
  std::array<Owners, 2> owners_;  // By whether they are temporary.
  size_t tablet_count_ = 0;
};

// Fails with kLimitExceeded if a table may not have so many.
void CheckPartitionLimits(std::string_view table_name, size_t partition_count, size_t tablet_count);

// The partitions of these names, in the order of the names. Fails with kUnknownPartition, or with
// kInvalidArgument for a name that is given twice.
std::vector<PartitionPtr> GetPartitions(const Table& table, std::span<const std::string> names,
                                        bool is_temporary);

// How many buckets a new partition gets. With BUCKETS AUTO it follows the latest partitions' sizes.
uint32_t BucketsForNewPartition(const Table& table);

}  // namespace thetis
