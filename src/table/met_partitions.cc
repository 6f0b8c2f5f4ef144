#include "table/met_partitions.h"

#include "segment/sort_key.h"

namespace thetis {
namespace {

// Below and above the first byte of every value's sort key.
constexpr char kNullKey = '\x00';
constexpr char kMaxKey = '\xFF';

std::string SortKeyOf(const PartitionKey& key) {
  std::string bytes;
  for (const BoundValue& bound : key) {
    if (bound.kind == BoundValue::Kind::kValue) {
      AppendSortKey(bound.value, bytes);
    } else {
      bytes.push_back(bound.kind == BoundValue::Kind::kNull ? kNullKey : kMaxKey);
    }
  }
  return bytes;
}

}  // namespace

std::optional<MetPartitions::Tablets> MetPartitions::Cursor::Find(std::string_view key) {
  // Only in a table that is not partitioned.
  if (key.empty()) return Tablets{.count = met_.tablet_count_};
  if (met_.ranges_.empty()) {
    const auto listed = met_.by_listed_value_.find(key);
    if (listed == met_.by_listed_value_.end()) return std::nullopt;
    return listed->second;
  }
  if (key < low_ || key >= high_) {
    const auto range = met_.ranges_.upper_bound(key);
    if (range == met_.ranges_.end() || key < range->second.low) return std::nullopt;
    low_ = range->second.low;
    high_ = range->first;
    tablets_ = range->second.tablets;
  }
  return tablets_;
}

void MetPartitions::Add(const PartitionPtr& partition, const PartitionKey& key) {
  const PartitionBounds& bounds = *partition->bounds;
  const Tablets tablets{.first = tablet_count_,
                        .count = static_cast<uint32_t>(partition->tablets.size())};
  if (!bounds.values.empty()) {
    // A long list is indexed only once a second of its values turns up.
    const auto [list, is_new] = lists_by_id_.try_emplace(partition->id, tablets);
    if (!is_new) {
      for (const PartitionKey& value : bounds.values) {
        by_listed_value_.emplace(SortKeyOf(value), list->second);
      }
      return;
    }
    by_listed_value_.emplace(SortKeyOf(key), tablets);
  } else if (!key.empty()) {
    ranges_.emplace(range_keys_.Copy(SortKeyOf(bounds.high)),
                    Range{.low = range_keys_.Copy(SortKeyOf(bounds.low)), .tablets = tablets});
  }
  partitions_.push_back(partition);
  tablet_count_ += tablets.count;
}

}  // namespace thetis
