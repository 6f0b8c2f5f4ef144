#include "table/row_selection.h"

#include <algorithm>
#include <bit>
#include <ranges>

#include "base/error.h"

namespace thetis {
namespace {

constexpr int kBucketBits = std::countr_zero(kMaxBuckets);
constexpr int kRowBits = 63 - std::countr_zero(kMaxPartitions) - kBucketBits;
constexpr size_t kMaxPendingIds = size_t{1} << 20;

TabletPlace PlaceOf(int64_t row_id) {
  const auto tablet = static_cast<uint32_t>(row_id >> kRowBits);
  return {.partition = tablet >> kBucketBits, .bucket = tablet & (kMaxBuckets - 1)};
}

}  // namespace

int64_t FirstRowId(TabletPlace tablet) {
  return ((int64_t{tablet.partition} << kBucketBits) | tablet.bucket) << kRowBits;
}

void RowSelection::Add(std::span<const int64_t> row_ids) {
  pending_.insert(pending_.end(), row_ids.begin(), row_ids.end());
  if (pending_.size() >= kMaxPendingIds) Flush();
}

void RowSelection::Flush() {
  std::ranges::sort(pending_);
  for (auto id = pending_.begin(); id != pending_.end();) {
    const TabletPlace place = PlaceOf(*id);
    const Partition& partition = *partitions_.at(place.partition);
    const auto first_of_tablet = id;
    int64_t first = FirstRowId(place);
    for (const TabletSegment& entry : partition.tablets.at(place.bucket)->segments) {
      const auto end = first + static_cast<int64_t>(entry.segment->row_count);
      if (id != pending_.end() && *id < end) {
        RowBitmap::Builder rows;
        for (; id != pending_.end() && *id < end; ++id) rows.Add(*id - first);
        RowBitmap& all =
            by_segment_.try_emplace(entry.segment->id, partition.id, place.bucket, entry.segment)
                .first->second.rows;
        all = all.With(rows.Finish());
      }
      first = end;
    }
    if (id == first_of_tablet) Fail(ErrorCode::kInternal, "A row id is not of this table.");
  }
  pending_.clear();
}

std::vector<StagedWrite::Deletion> RowSelection::Finish() {
  Flush();
  return std::ranges::to<std::vector>(std::views::values(by_segment_));
}

}  // namespace thetis
