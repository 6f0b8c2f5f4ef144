#include "table/draft_merger.h"

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "table/compaction_policy.h"
#include "table/segment_cache.h"
#include "table/segment_merger.h"
#include "table/storage.h"

namespace thetis {

TabletPtr MergeAddedSegments(Storage& storage, const Table& table, const Tablet* base,
                             const Tablet& tablet) {
  if (&tablet == base || tablet.segments.size() < kMinScoreForWriters) return nullptr;
  const auto is_among = [](const std::vector<TabletSegment>& segments) {
    return [&](const TabletSegment& entry) {
      return std::ranges::contains(segments, entry.segment, &TabletSegment::segment);
    };
  };
  std::vector<TabletSegment> added = InlineSegments(tablet.segments);
  if (base != nullptr) std::erase_if(added, is_among(base->segments));
  const std::vector<TabletSegment> inputs = ChooseForWriter(added);
  if (inputs.empty()) return nullptr;

  PendingSegment output(
      storage, *table.segment_schema,
      FitsInLog(inputs) ? PendingSegment::Home::kLog : PendingSegment::Home::kFile);
  const std::vector<RowMap> maps = MergeSegments(
      *table.segment_schema, inputs, OpenAll(storage.segments(), inputs),
      {.stripe_weight_bytes = storage.stripe_weight_bytes(), .pool = &storage.pool()}, output);
  const std::array merged = {output.Finish(MergedTombstones(inputs, maps))};
  SyncSegments(*storage.files(), merged);

  auto result = std::make_shared<Tablet>(tablet);
  std::erase_if(result->segments, is_among(inputs));
  result->segments.push_back({.segment = merged.front()});
  return result;
}

}  // namespace thetis
