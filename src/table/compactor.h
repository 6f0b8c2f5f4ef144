#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <stop_token>
#include <thread>
#include <vector>

#include "base/memory_budget.h"
#include "base/task_pool.h"
#include "table/merge_job.h"

namespace thetis {

// Decides who merges what and when: background threads, writers that outrun them, and requests.
// Thread-safe.
class Compactor {
 public:
  static constexpr size_t kMaxThreads = 64;

  // Merges share `memory_limit_bytes`.
  Compactor(Storage& storage, size_t memory_limit_bytes);

  // How many merges the background may run at once, from 1 to kMaxThreads.
  static size_t DefaultThreadCount();
  size_t thread_count() const { return thread_count_; }
  void SetThreadCount(size_t count);

  // Tells it that rows are arriving, so that large merges wait.
  void NoteWrite() { last_write_ = Clock::now(); }

  // For a writer that has committed to these partitions: merges, on its thread, where their tablets
  // have fallen behind. A failure is logged, as the write stands.
  void KeepUp(uint64_t table_id, std::span<const uint64_t> partition_ids) noexcept;

  // Merges the segments that each of the table's tablets has now into one, without deleted rows.
  void CompactFully(uint64_t table_id, const std::function<bool()>& stop);

 private:
  using Clock = std::chrono::steady_clock;
  // Picks inputs from a tablet's segments that no merge has, given how many the tablet has in all.
  using Chooser = std::function<std::vector<TabletSegment>(const Table&,
                                                           std::span<const TabletSegment>, size_t)>;

  void RunInBackground(size_t index, const std::stop_token& stopping);
  std::unique_ptr<MergeJob> ClaimWhatIsDue();
  // Null if nothing is chosen, or the tablet is gone.
  std::unique_ptr<MergeJob> Claim(const TabletAddress& tablet, bool may_stay_in_log,
                                  const Chooser& choose);
  // Logs a failure, and leaves the tablet alone for a while.
  void RunUnasked(MergeJob& job, const MergeOptions& options);
  bool IsResting(const TabletAddress& tablet);

  Storage& storage_;
  MemoryBudget budget_;
  std::atomic<Clock::time_point> last_write_{};
  // The background gives up its merges as soon as a request waits.
  std::atomic<int> waiting_requests_ = 0;

  SegmentClaims claims_;
  // Tablets whose merge failed, by partition id and bucket, and when to try again. Guarded by the
  // claims' mutex.
  std::map<std::pair<uint64_t, uint32_t>, Clock::time_point> retry_times_;

  TaskPool background_pool_{DefaultThreadCount(), Priority::kBackground};
  TaskPool commit_pool_{1, Priority::kNormal};
  std::atomic<size_t> thread_count_ = 0;
  std::mutex threads_mutex_;
  // Those past the count are idle.
  std::vector<std::jthread> threads_;
};

}  // namespace thetis
