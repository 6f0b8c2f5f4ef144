#include "table/compactor.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/match.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <condition_variable>
#include <ranges>

#include "table/compaction_policy.h"
#include "table/partition_index.h"
#include "table/segment_cache.h"
#include "table/storage.h"
#include "table/table_gate.h"

namespace thetis {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;

constexpr auto kCheckInterval = 500ms;
constexpr auto kQuietTime = 5s;
constexpr auto kRetryDelay = 60s;

// Calls `visit` with each partition, and each of its tablets and their addresses.
void ForEachTablet(const Table& table, const auto& visit) {
  table.ForEachPartition([&](const Partition& partition) {
    for (uint32_t bucket = 0; bucket < partition.tablets.size(); ++bucket) {
      visit(partition, *partition.tablets[bucket],
            TabletAddress{.table_id = table.id, .partition_id = partition.id, .bucket = bucket});
    }
  });
}

bool IsCompactedUnasked(const Table& table) {
  const auto setting = table.schema->properties.find("disable_auto_compaction");
  return setting == table.schema->properties.end() ||
         !absl::EqualsIgnoreCase(setting->second, "true");
}

bool IsChanging(const Partition& partition) {
  const std::chrono::sys_seconds changed{std::chrono::seconds(partition.version_unix_seconds)};
  return std::chrono::system_clock::now() < changed + kQuietTime;
}

uint64_t SizeOf(std::span<const TabletSegment> segments) {
  uint64_t bytes = 0;
  for (const TabletSegment& entry : segments) bytes += entry.segment->size_bytes;
  return bytes;
}

}  // namespace

Compactor::Compactor(Storage& storage, size_t memory_limit_bytes)
    : storage_(storage), budget_(memory_limit_bytes) {
  SetThreadCount(DefaultThreadCount());
}

size_t Compactor::DefaultThreadCount() { return std::clamp<size_t>(CoreCount() / 4, 1, 8); }

void Compactor::SetThreadCount(size_t count) {
  const std::scoped_lock lock(threads_mutex_);
  thread_count_ = count;
  while (threads_.size() < count) {
    threads_.emplace_back([this, index = threads_.size()](const std::stop_token& stopping) {
      RunInBackground(index, stopping);
    });
  }
}

void Compactor::KeepUp(uint64_t table_id, std::span<const uint64_t> partition_ids) noexcept try {
  std::vector<TabletAddress> behind;
  if (const TablePtr table = storage_.catalog().snapshot()->FindTable(table_id)) {
    PartitionIndex index(*table);
    for (const uint64_t partition_id : partition_ids) {
      const PartitionPtr partition = index.Find(partition_id);
      for (uint32_t bucket = 0; partition && bucket < partition->tablets.size(); ++bucket) {
        if (CompactionScore(*partition->tablets[bucket]) >= kMinScoreForWriters) {
          behind.emplace_back(table_id, partition_id, bucket);
        }
      }
    }
  }
  for (const TabletAddress& tablet : behind) {
    const auto job =
        Claim(tablet, true, [&](const Table&, std::span<const TabletSegment> free, size_t) {
          return IsResting(tablet) ? std::vector<TabletSegment>() : ChooseForWriter(free);
        });
    if (job)
      RunUnasked(*job,
                 {.stripe_weight_bytes = storage_.stripe_weight_bytes(), .pool = &storage_.pool()});
  }
} catch (const std::exception& error) {
  spdlog::warn("A writer could not start a compaction: {}", error.what());
}

void Compactor::CompactFully(uint64_t table_id, const std::function<bool()>& stop) {
  ++waiting_requests_;
  const absl::Cleanup leave = [this] { --waiting_requests_; };
  std::vector<TabletAddress> tablets;
  ForEachTablet(*storage_.catalog().snapshot()->GetTable(table_id),
                [&](const Partition&, const Tablet&, const TabletAddress& tablet) {
                  tablets.push_back(tablet);
                });

  const MergeOptions options{storage_.stripe_weight_bytes(), &storage_.pool(), stop};
  for (auto tablet = tablets.begin(); tablet != tablets.end();) {
    options.ThrowIfStopped();
    bool is_busy = false;
    const auto job = Claim(
        *tablet, false, [&](const Table& table, std::span<const TabletSegment> free, size_t count) {
          is_busy = free.size() < count;
          const bool is_done =
              count == 1 && !is_busy && free.front().deleted.empty() &&
              storage_.segments().Open(free.front().segment)->StoresExactly(*table.segment_schema);
          return is_busy || is_done ? std::vector<TabletSegment>()
                                    : std::ranges::to<std::vector>(free);
        });
    if (is_busy) {
      std::this_thread::sleep_for(1ms);
      continue;
    }
    if (job) job->Run(options, budget_);
    ++tablet;
  }
}

void Compactor::RunInBackground(size_t index, const std::stop_token& stopping) {
  LowerThreadPriority();
  const MergeOptions options{storage_.stripe_weight_bytes(), &background_pool_,
                             [&] { return stopping.stop_requested() || waiting_requests_ > 0; },
                             &commit_pool_};
  std::mutex mutex;
  std::condition_variable_any never;
  while (!stopping.stop_requested()) {
    if (index == 0) {
      storage_.segments().CloseDropped();
      storage_.gates().Prune();
    }
    if (const auto job =
            index < thread_count_ && waiting_requests_ == 0 ? ClaimWhatIsDue() : nullptr) {
      RunUnasked(*job, options);
      continue;
    }
    std::unique_lock lock(mutex);
    never.wait_for(lock, stopping, kCheckInterval, [] { return false; });
  }
}

// While the log is crowded, the tablet with the most in it goes to a file. Otherwise the merge with
// the most inputs is due.
std::unique_ptr<MergeJob> Compactor::ClaimWhatIsDue() {
  const bool log_is_crowded = storage_.catalog().inline_bytes() > kMaxTotalInlineBytes / 2;
  const bool is_loading = Clock::now() < last_write_.load() + kQuietTime;
  struct Candidate {
    uint64_t urgency;
    TabletAddress tablet;
    Activity activity;
  };
  const auto choose = [&](std::span<const TabletSegment> segments, Activity activity) {
    return log_is_crowded ? InlineSegments(segments) : ChooseForBackground(segments, activity);
  };

  // The search holds no lock, as writers need the claims and this thread may get no processor.
  std::vector<Candidate> candidates;
  const SnapshotPtr snapshot = storage_.catalog().snapshot();
  for (const auto& database : std::views::values(snapshot->databases)) {
    for (const TablePtr& table : std::views::values(database->tables)) {
      if (!log_is_crowded && !IsCompactedUnasked(*table)) continue;
      ForEachTablet(*table, [&](const Partition& partition, const Tablet& tablet,
                                const TabletAddress& address) {
        if (tablet.segments.empty()) return;
        const Activity activity{.server_is_loading = is_loading,
                                .partition_is_changing = IsChanging(partition)};
        const std::vector<TabletSegment> chosen = choose(tablet.segments, activity);
        if (!chosen.empty())
          candidates.emplace_back(log_is_crowded ? SizeOf(chosen) : chosen.size(), address,
                                  activity);
      });
    }
  }
  std::ranges::sort(candidates, std::greater(), &Candidate::urgency);
  for (const Candidate& candidate : candidates) {
    auto job = Claim(candidate.tablet, !log_is_crowded,
                     [&](const Table&, std::span<const TabletSegment> free, size_t) {
                       return IsResting(candidate.tablet) ? std::vector<TabletSegment>()
                                                          : choose(free, candidate.activity);
                     });
    if (job) return job;
  }
  return nullptr;
}

std::unique_ptr<MergeJob> Compactor::Claim(const TabletAddress& tablet, bool may_stay_in_log,
                                           const Chooser& choose) {
  const std::scoped_lock lock(claims_.mutex);
  const TablePtr table = storage_.catalog().snapshot()->FindTable(tablet.table_id);
  const PartitionPtr partition = table ? table->FindPartition(tablet.partition_id) : nullptr;
  if (!partition) return nullptr;
  const std::vector<TabletSegment>& all = partition->tablets[tablet.bucket]->segments;
  std::vector<TabletSegment> free;
  std::ranges::copy_if(all, std::back_inserter(free), [&](const TabletSegment& entry) {
    return !claims_.ids.contains(entry.segment->id);
  });
  std::vector<TabletSegment> chosen = choose(*table, free, all.size());
  if (chosen.empty()) return nullptr;
  return std::make_unique<MergeJob>(storage_, claims_, *table, tablet, std::move(chosen),
                                    may_stay_in_log);
}

void Compactor::RunUnasked(MergeJob& job, const MergeOptions& options) {
  try {
    job.Run(options, budget_);
  } catch (const std::exception& error) {
    if (options.stop && options.stop()) return;
    const TablePtr table = storage_.catalog().snapshot()->FindTable(job.tablet().table_id);
    if (!table) return;
    spdlog::warn("Compaction of table {} failed and will be tried again: {}", table->name,
                 error.what());
    const std::scoped_lock lock(claims_.mutex);
    retry_times_[{job.tablet().partition_id, job.tablet().bucket}] = Clock::now() + kRetryDelay;
  }
}

bool Compactor::IsResting(const TabletAddress& tablet) {
  std::erase_if(retry_times_, [](const auto& entry) { return entry.second <= Clock::now(); });
  return retry_times_.contains({tablet.partition_id, tablet.bucket});
}

}  // namespace thetis
