#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <unordered_set>
#include <vector>

#include "base/memory_budget.h"
#include "catalog/snapshot.h"
#include "table/segment_merger.h"

namespace thetis {

class Storage;

// The segments that merges have taken. A merge takes its inputs from a snapshot that it gets while
// holding `mutex`, and gives them up only after its commit, so no two share one.
struct SegmentClaims {
  std::mutex mutex;
  std::unordered_set<uint64_t> ids;
};

struct TabletAddress {
  uint64_t table_id = 0;
  uint64_t partition_id = 0;
  uint32_t bucket = 0;
};

// Merges some segments of a tablet into one, while writes go on deleting their rows. It pins
// nothing else, so that each pass frees its inputs' space.
class MergeJob {
 public:
  // The caller holds the claims' mutex, though not when the job ends. With `may_stay_in_log`, a
  // small result of segments in the log makes no file.
  MergeJob(Storage& storage, SegmentClaims& claims, const Table& table, TabletAddress tablet,
           std::vector<TabletSegment> segments, bool may_stay_in_log);
  MergeJob(const MergeJob&) = delete;
  MergeJob& operator=(const MergeJob&) = delete;
  ~MergeJob();

  const TabletAddress& tablet() const { return tablet_; }

  // Waits for its share of `budget`. Ends early if the partition is dropped.
  void Run(const MergeOptions& options, MemoryBudget& budget);

 private:
  size_t CountThatFit(std::span<const TabletSegment> segments) const;
  // Nothing if no row is left, or the partition is gone.
  std::optional<TabletSegment> MergeOnce(std::span<const TabletSegment> inputs,
                                         const MergeOptions& options, MemoryBudget& budget);
  std::optional<TabletSegment> Commit(std::span<const TabletSegment> inputs,
                                      std::vector<RowMap> maps, TabletSegment output);

  Storage& storage_;
  SegmentClaims& claims_;
  std::vector<uint64_t> claimed_;
  std::shared_ptr<const SegmentSchema> schema_;
  TabletAddress tablet_;
  std::vector<TabletSegment> segments_;
  bool may_stay_in_log_;
  bool is_dropped_ = false;
};

}  // namespace thetis
