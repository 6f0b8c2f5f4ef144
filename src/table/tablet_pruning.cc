#include "table/tablet_pruning.h"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "segment/sort_key.h"
#include "table/row_router.h"

namespace thetis {
namespace {

using Kind = BoundValue::Kind;

// Tells which partitions may have a row that passes a condition.
class PartitionTest {
 public:
  PartitionTest(const Partitioning& partitioning, const RowCondition& condition)
      : columns_(partitioning.columns),
        condition_(condition),
        first_values_(condition.ValuesOf(columns_.front())) {}

  // Only those that a binary search on the first column finds are tested.
  std::vector<uint32_t> FindRanges(std::span<const PartitionPtr> partitions) {
    const auto high_of = [](const PartitionPtr& partition) -> const BoundValue& {
      return partition->bounds->high.front();
    };
    std::vector<uint32_t> found;
    auto next = partitions.begin();
    for (const ValueInterval& values : first_values_.intervals()) {
      next = std::ranges::lower_bound(next, partitions.end(), values.low, {}, high_of);
      for (; next != partitions.end() && (*next)->bounds->low.front() < values.high; ++next) {
        if (MayHoldInRange(*(*next)->bounds, true, true)) {
          found.push_back(next - partitions.begin());
        }
      }
    }
    return found;
  }

  std::vector<uint32_t> FindLists(std::span<const PartitionPtr> partitions) {
    const auto may_hold = [this](const PartitionKey& key) { return MayHoldAt(key); };
    std::vector<uint32_t> found;
    for (uint32_t i = 0; i < partitions.size(); ++i) {
      if (std::ranges::any_of(partitions[i]->bounds->values, may_hold)) found.push_back(i);
    }
    return found;
  }

 private:
  bool MayHoldAt(const PartitionKey& key) {
    if (!first_values_.Contains(key.front())) return false;
    box_.clear();
    for (const BoundValue& value : key) box_.push_back(ValueInterval::Only(value));
    return condition_.MayHold(columns_, box_);
  }

  // Bounds order rows by one column after another, so a bound limits a column only in the rows
  // that equal it in all earlier ones. `box_` has those, and the flags say which bounds they equal.
  bool MayHoldInRange(const PartitionBounds& bounds, bool at_low, bool at_high) {
    const size_t column = box_.size();
    if (column == columns_.size() || (!at_low && !at_high)) {
      return !at_high && condition_.MayHold(columns_, box_);
    }
    const auto may_hold_within = [&](ValueInterval values, bool still_low, bool still_high) {
      if (values.empty()) return false;
      box_.push_back(std::move(values));
      const bool may_hold = MayHoldInRange(bounds, still_low, still_high);
      box_.pop_back();
      return may_hold;
    };
    const BoundValue& low = bounds.low[column];
    const BoundValue& high = bounds.high[column];
    if (at_low && at_high && low == high) {
      return may_hold_within(ValueInterval::Only(low), true, true);
    }
    ValueInterval between = at_low ? ValueInterval::Above(low) : ValueInterval();
    if (at_high) between.high = high;
    return may_hold_within(std::move(between), false, false) ||
           (at_low && may_hold_within(ValueInterval::Only(low), true, false)) ||
           (at_high && may_hold_within(ValueInterval::Only(high), false, true));
  }

  std::span<const uint32_t> columns_;
  const RowCondition& condition_;
  ValueSet first_values_;
  std::vector<ValueInterval> box_;
};

std::vector<uint32_t> FindPartitions(const Table& table, const RowCondition& condition) {
  const Partitioning& partitioning = table.schema->partitioning;
  if (partitioning.kind == Partitioning::Kind::kNone) {
    return std::vector<uint32_t>(table.partitions.size());
  }
  PartitionTest test(partitioning, condition);
  return partitioning.kind == Partitioning::Kind::kRange ? test.FindRanges(table.partitions)
                                                         : test.FindLists(table.partitions);
}

// The members of `values`, unless there are more than `limit`.
std::optional<std::vector<BoundValue>> ListMembers(const ValueSet& values, size_t limit) {
  std::vector<BoundValue> members;
  for (const ValueInterval& interval : values.intervals()) {
    const auto& [low, high] = interval;
    if (interval == ValueInterval::Only(low) && members.size() < limit) {
      members.push_back(low);
      continue;
    }
    const auto* first = low.kind == Kind::kValue ? std::get_if<Int128>(&low.value) : nullptr;
    const auto* end = high.kind == Kind::kValue ? std::get_if<Int128>(&high.value) : nullptr;
    if (first == nullptr || end == nullptr ||
        static_cast<UInt128>(*end) - *first > limit - members.size()) {
      return std::nullopt;
    }
    for (Int128 value = *first; value < *end; ++value) members.push_back({Kind::kValue, value});
  }
  return members;
}

void AppendMember(const BoundValue& member, std::string& key) {
  if (member.kind == Kind::kValue) {
    AppendSortKey(member.value, key);
    return;
  }
  Column null(Type{});
  null.SetNull(null.AddRow());
  AppendSortKey(null, 0, key);
}

// The sort key of each combination of values that the hash columns may have, if they are few.
std::optional<std::vector<std::string>> ListHashKeys(const TableSchema& schema,
                                                     const RowCondition& condition) {
  constexpr size_t kMaxKeys = 1024;
  if (schema.hash_columns.empty()) return std::nullopt;
  std::vector<std::string> keys(1);
  for (const uint32_t column : schema.hash_columns) {
    const auto members = ListMembers(condition.ValuesOf(column), kMaxKeys / keys.size());
    if (!members) return std::nullopt;
    for (const std::string& start : std::exchange(keys, {})) {
      for (const BoundValue& member : *members) {
        AppendMember(member, keys.emplace_back(start));
      }
    }
    if (keys.empty()) break;
  }
  return keys;
}

std::vector<uint32_t> FindBuckets(const std::optional<std::vector<std::string>>& keys,
                                  size_t bucket_count) {
  std::vector<bool> is_wanted(bucket_count, !keys);
  if (keys) {
    for (const std::string& key : *keys) is_wanted[BucketOf(key, bucket_count)] = true;
  }
  std::vector<uint32_t> buckets;
  for (uint32_t bucket = 0; bucket < bucket_count; ++bucket) {
    if (is_wanted[bucket]) buckets.push_back(bucket);
  }
  return buckets;
}

template <typename T>
bool Allows(const std::vector<T>& named, T item) {
  return named.empty() || std::ranges::binary_search(named, item);
}

}  // namespace

TableSubset TableSubset::Of(const Table& table, std::span<const std::string> partition_names,
                            std::span<const uint64_t> tablet_ids) {
  TableSubset subset;
  std::set<std::string_view> names(partition_names.begin(), partition_names.end());
  for (uint32_t i = 0; i < table.partitions.size() && !names.empty(); ++i) {
    if (names.erase(table.partitions[i]->name) > 0) subset.partitions.push_back(i);
  }
  if (!names.empty()) {
    Fail(ErrorCode::kUnknownPartition,
         "Unknown partition '{}' in table '{}'. SHOW [TEMPORARY] PARTITIONS lists them.",
         Excerpt(*names.begin()), table.name);
  }

  std::set<uint64_t> ids(tablet_ids.begin(), tablet_ids.end());
  subset.tablet_ids.assign(ids.begin(), ids.end());
  for (size_t i = 0; i < table.partitions.size() && !ids.empty(); ++i) {
    for (const TabletPtr& tablet : table.partitions[i]->tablets) ids.erase(tablet->id);
  }
  if (!ids.empty()) {
    Fail(ErrorCode::kInvalidArgument, "Unknown tablet {} in table '{}'. SHOW TABLETS lists them.",
         *ids.begin(), table.name);
  }
  return subset;
}

TablePtr WithTemporaryPartitions(const Table& table) {
  auto view = std::make_shared<Table>(table);
  view->partitions = std::exchange(view->temporary_partitions, {});
  return view;
}

PrunedTable Prune(const Table& table, const RowCondition& condition, const TableSubset& subset) {
  PrunedTable pruned{.partitions = FindPartitions(table, condition)};
  std::erase_if(pruned.partitions, [&](uint32_t i) { return !Allows(subset.partitions, i); });

  const auto keys = ListHashKeys(*table.schema, condition);
  std::map<size_t, std::vector<uint32_t>> buckets_by_count;
  for (const uint32_t partition : pruned.partitions) {
    const std::vector<TabletPtr>& tablets = table.partitions[partition]->tablets;
    const auto [buckets, is_new] = buckets_by_count.try_emplace(tablets.size());
    if (is_new) buckets->second = FindBuckets(keys, tablets.size());
    for (const uint32_t bucket : buckets->second) {
      if (Allows(subset.tablet_ids, tablets[bucket]->id)) {
        pruned.tablets.push_back({.partition = partition, .bucket = bucket});
      }
    }
  }
  return pruned;
}

}  // namespace thetis
