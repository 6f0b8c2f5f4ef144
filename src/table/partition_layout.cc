#include "table/partition_layout.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include "base/error.h"
#include "table/partition_key.h"
#include "table/row_selection.h"

namespace thetis {
namespace {

// BUCKETS AUTO learns from this many partitions that have rows, and aims at tablets of this size.
constexpr size_t kPartitionsToLearnFrom = 7;
constexpr uint64_t kAutoTabletBytes = uint64_t{1} << 30;

}  // namespace

PartitionSpec SpecOf(const Partition& partition) {
  return {.name = partition.name,
          .bounds = *partition.bounds,
          .bucket_count = static_cast<uint32_t>(partition.tablets.size())};
}

PartitionPtr MakePartition(PartitionSpec spec, Catalog& catalog) {
  return catalog.NewPartition(std::move(spec.name), std::move(spec.bounds), spec.bucket_count);
}

PartitionLayout::PartitionLayout(const Table& table)
    : table_name_(table.name), schema_(table.schema) {
  for (const PartitionPtr& partition : table.partitions) {
    Record(partition->name, *partition->bounds, partition->tablets.size(), false);
  }
  for (const PartitionPtr& partition : table.temporary_partitions) {
    Record(partition->name, *partition->bounds, partition->tablets.size(), true);
  }
}

void PartitionLayout::Add(const PartitionSpec& partition, bool is_temporary) {
  CheckNameIsFree(partition.name);
  CheckOverlap(partition, owners_[is_temporary]);
  CheckPartitionLimits(table_name_, names_.size() + 1, tablet_count_ + partition.bucket_count);
  Record(partition.name, partition.bounds, partition.bucket_count, is_temporary);
}

void PartitionLayout::Remove(const Partition& partition, bool is_temporary) {
  names_.erase(partition.name);
  tablet_count_ -= partition.tablets.size();
  owners_[is_temporary].erase(partition.bounds->high);
  for (const PartitionKey& value : partition.bounds->values) owners_[is_temporary].erase(value);
}

void PartitionLayout::CheckNameIsFree(const std::string& name) const {
  if (Has(name)) {
    Fail(ErrorCode::kPartitionExists, "Table '{}' already has a partition '{}'.", table_name_,
         name);
  }
}

PartitionKey PartitionLayout::LowBoundBelow(const PartitionKey& high, bool is_temporary) const {
  const Owners& owners = owners_[is_temporary];
  const auto next = owners.lower_bound(high);
  return next == owners.begin() ? PartitionKey(high.size()) : std::prev(next)->first;
}

void PartitionLayout::CheckOverlap(const PartitionSpec& partition, const Owners& owners) const {
  const PartitionBounds& bounds = partition.bounds;
  for (const PartitionKey& value : bounds.values) {
    if (const auto other = owners.find(value); other != owners.end()) {
      Fail(ErrorCode::kInvalidArgument,
           "Partition '{}' would overlap partition '{}': both list {}. A value has one partition.",
           partition.name, other->second.name, DescribeKey(value, *schema_));
    }
  }
  if (!bounds.values.empty()) return;
  const auto next = owners.upper_bound(bounds.low);
  if (next != owners.end() && next->second.low < bounds.high) {
    Fail(ErrorCode::kInvalidArgument,
         "Partition '{}', {}, would overlap partition '{}', {}. A value has one partition.",
         partition.name, DescribeRange(bounds, *schema_), next->second.name,
         DescribeRange({.low = next->second.low, .high = next->first}, *schema_));
  }
}

void PartitionLayout::Record(const std::string& name, const PartitionBounds& bounds,
                             size_t bucket_count, bool is_temporary) {
  Owners& owners = owners_[is_temporary];
  names_.insert(name);
  tablet_count_ += bucket_count;
  if (bounds.values.empty()) owners.try_emplace(owners.end(), bounds.high, name, bounds.low);
  for (const PartitionKey& value : bounds.values) owners.try_emplace(owners.end(), value, name);
}

void CheckPartitionLimits(std::string_view table_name, size_t partition_count,
                          size_t tablet_count) {
  if (partition_count > kMaxPartitions) {
    Fail(ErrorCode::kLimitExceeded,
         "Table '{}' would have more than {} partitions. Use wider ones, or drop some.", table_name,
         kMaxPartitions);
  }
  if (tablet_count > kMaxTablets) {
    Fail(ErrorCode::kLimitExceeded,
         "Table '{}' would have more than {} tablets. Use fewer partitions or buckets.", table_name,
         kMaxTablets);
  }
}

std::vector<PartitionPtr> GetPartitions(const Table& table, std::span<const std::string> names,
                                        bool is_temporary) {
  absl::flat_hash_map<std::string_view, size_t> positions;
  for (const std::string& name : names) {
    if (!positions.try_emplace(name, positions.size()).second) {
      Fail(ErrorCode::kInvalidArgument, "Partition '{}' is named twice.", Excerpt(name));
    }
  }
  std::vector<PartitionPtr> found(names.size());
  for (const auto& partition : is_temporary ? table.temporary_partitions : table.partitions) {
    if (const auto named = positions.find(partition->name); named != positions.end()) {
      found[named->second] = partition;
    }
  }
  if (const auto missing = std::ranges::find(found, nullptr); missing != found.end()) {
    Fail(ErrorCode::kUnknownPartition,
         "Table '{}' has no {}partition '{}'. SHOW {}PARTITIONS lists those that it has.",
         table.name, is_temporary ? "temporary " : "", Excerpt(names[missing - found.begin()]),
         is_temporary ? "TEMPORARY " : "");
  }
  return found;
}

uint32_t BucketsForNewPartition(const Table& table) {
  if (!table.schema->auto_buckets) return table.schema->bucket_count;
  // The largest, since the newest are usually still being filled.
  uint64_t largest_bytes = 0;
  size_t sample_count = 0;
  for (const PartitionPtr& partition : std::views::reverse(table.partitions)) {
    uint64_t bytes = 0;
    for (const TabletPtr& tablet : partition->tablets) bytes += tablet->size_bytes();
    largest_bytes = std::max(largest_bytes, bytes);
    if (bytes > 0 && ++sample_count == kPartitionsToLearnFrom) break;
  }
  if (sample_count == 0) return table.schema->bucket_count;
  return std::min<uint64_t>((largest_bytes + kAutoTabletBytes - 1) / kAutoTabletBytes, kMaxBuckets);
}

}  // namespace thetis
