#include "table/merge_job.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "table/compaction_policy.h"
#include "table/segment_cache.h"
#include "table/storage.h"
#include "table/table_gate.h"
#include "table/table_lock.h"

namespace thetis {
namespace {

// One pass holds at most this many files open, and this many stripes' weight of overlapping rows.
constexpr size_t kMaxInputs = 256;
constexpr size_t kMaxOverlappingStripes = 4;
// What a pass takes for each byte of the weight that it holds.
constexpr size_t kBytesPerHeldByte = 4;
// A pass that needs no more than this does not wait for memory.
constexpr size_t kTrivialBytes = size_t{16} << 20;

using Readers = std::vector<std::shared_ptr<const SegmentReader>>;

void Reserve(const Readers& readers, const MergeOptions& options, size_t limit,
             Reservation& memory) {
  size_t weight = 0;
  for (const auto& reader : readers) {
    for (const StripeInfo& stripe : reader->stripes()) weight += stripe.weight_bytes;
  }
  const size_t held = std::min(weight, kMaxOverlappingStripes * options.stripe_weight_bytes);
  const size_t bytes = std::min(held * kBytesPerHeldByte, limit);
  if (bytes <= kTrivialBytes) {
    memory.Grow(bytes);
    return;
  }
  while (!memory.TryGrow(bytes, TableLock::kStopCheckInterval)) options.ThrowIfStopped();
}

}  // namespace

MergeJob::MergeJob(Storage& storage, SegmentClaims& claims, const Table& table,
                   TabletAddress tablet, std::vector<TabletSegment> segments, bool may_stay_in_log)
    : storage_(storage),
      claims_(claims),
      schema_(table.segment_schema),
      tablet_(tablet),
      segments_(std::move(segments)),
      may_stay_in_log_(may_stay_in_log) {
  for (const TabletSegment& entry : segments_) claimed_.push_back(entry.segment->id);
  claims.ids.insert(claimed_.begin(), claimed_.end());
}

MergeJob::~MergeJob() {
  const std::scoped_lock lock(claims_.mutex);
  for (const uint64_t id : claimed_) claims_.ids.erase(id);
}

// Where the segments do not fit in one pass, groups of them are merged, and then the results.
void MergeJob::Run(const MergeOptions& options, MemoryBudget& budget) {
  const bool is_rewrite = segments_.size() == 1;
  for (size_t count_before = SIZE_MAX; segments_.size() < count_before;) {
    count_before = segments_.size();
    std::vector<TabletSegment> results;
    for (std::span<TabletSegment> rest = segments_; !rest.empty() && !is_dropped_;) {
      const std::span<TabletSegment> group = rest.first(CountThatFit(rest));
      if (group.size() == 1 && !is_rewrite) {
        results.push_back(group.front());
      } else if (auto merged = MergeOnce(group, options, budget)) {
        results.push_back(*std::move(merged));
      }
      const bool had_files = !FitsInLog(group);
      std::ranges::fill(group, TabletSegment());
      if (had_files) storage_.segments().CloseDropped();
      rest = rest.subspan(group.size());
    }
    segments_ = std::move(results);
  }
}

size_t MergeJob::CountThatFit(std::span<const TabletSegment> segments) const {
  size_t most = 0;
  for (uint64_t rows = 0; most < std::min(segments.size(), kMaxInputs); ++most) {
    rows += segments[most].segment->row_count;
    if (rows > UINT32_MAX) break;
  }
  if (most <= 2 || FitsInLog(segments.first(most))) return most;
  const Readers readers = OpenAll(storage_.segments(), segments.first(most));
  const auto counts = std::views::iota(size_t{3}, most + 1);
  const auto fits = [&](size_t count) {
    return OverlappingWeight(std::span(readers).first(count)) <=
           kMaxOverlappingStripes * storage_.stripe_weight_bytes();
  };
  return 2 + (std::ranges::partition_point(counts, fits) - counts.begin());
}

std::optional<TabletSegment> MergeJob::MergeOnce(std::span<const TabletSegment> inputs,
                                                 const MergeOptions& options,
                                                 MemoryBudget& budget) {
  const Readers readers = OpenAll(storage_.segments(), inputs);
  std::optional<Reservation> memory(budget);
  Reserve(readers, options, budget.limit_bytes(), *memory);
  const bool in_log = may_stay_in_log_ && FitsInLog(inputs);
  PendingSegment output(storage_, *schema_,
                        in_log ? PendingSegment::Home::kLog : PendingSegment::Home::kFile);
  {
    const std::scoped_lock lock(claims_.mutex);
    claims_.ids.insert(claimed_.emplace_back(output.id()));
  }
  std::vector<RowMap> maps = MergeSegments(*schema_, inputs, readers, options, output);
  const std::array merged = {output.Finish(MergedTombstones(inputs, maps))};
  SyncSegments(*storage_.files(), merged);
  // The lock's holder may be waiting for this memory.
  memory.reset();

  std::optional<TabletSegment> result;
  const auto commit = [&] {
    result = Commit(inputs, std::move(maps), {.segment = merged.front()});
  };
  if (options.commit_pool == nullptr) {
    commit();
  } else {
    TaskGroup group(*options.commit_pool);
    group.Run(commit);
    group.WaitUntilAtMost(0);
  }
  return result;
}

// Rows that were deleted during the merge are deleted in its output.
std::optional<TabletSegment> MergeJob::Commit(std::span<const TabletSegment> inputs,
                                              std::vector<RowMap> maps, TabletSegment output) {
  const TableLock lock(storage_, tablet_.table_id);
  const TablePtr table = storage_.catalog().snapshot()->FindTable(tablet_.table_id);
  const PartitionPtr before = table ? table->FindPartition(tablet_.partition_id) : nullptr;
  is_dropped_ = !before;
  if (is_dropped_) return std::nullopt;

  Tablet tablet = *before->tablets[tablet_.bucket];
  size_t position = tablet.segments.size();
  for (size_t i = 0; i < inputs.size(); ++i) {
    const auto now = std::ranges::find(tablet.segments, inputs[i].segment, &TabletSegment::segment);
    // A segment leaves its tablet with its last row.
    if (now == tablet.segments.end()) {
      output.deleted = output.deleted.With(maps[i].places);
      continue;
    }
    output.deleted = output.deleted.With(maps[i].Map(now->deleted.Without(inputs[i].deleted)));
    position = std::min<size_t>(position, now - tablet.segments.begin());
    tablet.segments.erase(now);
  }
  const bool has_rows = output.deleted.size() < output.segment->row_count;
  if (has_rows) tablet.segments.insert(tablet.segments.begin() + position, output);

  Partition after = *before;
  after.tablets[tablet_.bucket] = std::make_shared<Tablet>(std::move(tablet));
  CatalogChange change;
  change.EditPartition(table->id, *before, after);
  storage_.catalog().Commit(std::move(change));

  RowMoves& moves = lock.gate().moves;
  moves.Prune();
  for (size_t i = 0; i < inputs.size(); ++i) {
    moves.Add({.from_id = inputs[i].segment->id,
               .from = inputs[i].segment,
               .to_id = output.segment->id,
               .rows = std::move(maps[i])});
  }
  return has_rows ? std::optional(std::move(output)) : std::nullopt;
}

}  // namespace thetis
