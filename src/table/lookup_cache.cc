#include "table/lookup_cache.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <optional>
#include <tuple>
#include <utility>

#include "base/task_pool.h"
#include "segment/stored_column.h"

namespace thetis {
namespace {

// A segment, a stripe, a column, and a batch of the stripe's rows. No page spans two batches.
using BatchKey = std::tuple<uint64_t, uint32_t, uint32_t, uint32_t>;

CachedPage ReadPage(const SegmentReader& segment, size_t stripe, const SegmentColumn& column,
                    size_t row) {
  const size_t batch_begin = row - (row % kScanBatchRows);
  const RowList batch =
      RowRange(batch_begin,
               std::min<size_t>(batch_begin + kScanBatchRows, segment.stripes()[stripe].row_count));
  const ScanColumn whole;
  ScanCounters counters;
  Column values(column.type);
  return segment.Guarded([&] {
    const auto reader = OpenColumn(segment, stripe, column, whole, counters);
    const RowList rows = reader->PageAround(row, batch);
    reader->Read(rows, values);
    return CachedPage{.begin = rows.front(),
                      .end = rows.back() + 1U,
                      .values = std::make_shared<const LookupPage>(values)};
  });
}

}  // namespace

// Evicts the oldest batch that has not been used since it was last considered.
class LookupCache::Shard {
 public:
  std::optional<CachedPage> Find(const BatchKey& key, size_t row) {
    const std::scoped_lock lock(mutex_);
    const auto batch = batches_.find(key);
    const CachedPage* page = batch == batches_.end() ? nullptr : batch->second.Find(row);
    if (page == nullptr) return std::nullopt;
    batch->second.was_used = true;
    return *page;
  }

  void Add(const BatchKey& key, const CachedPage& page, size_t limit_bytes) {
    const std::scoped_lock lock(mutex_);
    const auto [batch, is_new] = batches_.try_emplace(key);
    if (is_new) queue_.push_back(key);
    if (batch->second.Find(page.begin) != nullptr) return;  // Another thread was first.
    batch->second.pages.push_back(page);
    memory_bytes_ += WeightOf(page);
    while (memory_bytes_ > limit_bytes) ConsiderOldest();
  }

  size_t memory_bytes() const {
    const std::scoped_lock lock(mutex_);
    return memory_bytes_;
  }

 private:
  struct Batch {
    const CachedPage* Find(size_t row) const {
      const auto* page = std::ranges::find_if(pages, [&](const auto& p) { return p.Holds(row); });
      return page == pages.end() ? nullptr : page;
    }

    absl::InlinedVector<CachedPage, 2> pages;
    bool was_used = false;
  };

  static size_t WeightOf(const CachedPage& page) {
    return page.values->memory_bytes() + (2 * (sizeof(BatchKey) + sizeof(Batch)));
  }

  void ConsiderOldest() {
    const auto oldest = batches_.find(queue_.front());
    queue_.pop_front();
    if (std::exchange(oldest->second.was_used, false)) {
      queue_.push_back(oldest->first);
      return;
    }
    for (const CachedPage& page : oldest->second.pages) memory_bytes_ -= WeightOf(page);
    batches_.erase(oldest);
  }

  mutable std::mutex mutex_;
  absl::flat_hash_map<BatchKey, Batch> batches_;
  std::deque<BatchKey> queue_;
  size_t memory_bytes_ = 0;
};

LookupCache::LookupCache(size_t memory_limit_bytes)
    : shards_(4 * CoreCount()), shard_limit_bytes_(memory_limit_bytes / shards_.size()) {}

LookupCache::~LookupCache() = default;

CachedPage LookupCache::Get(uint64_t segment_id, const SegmentReader& segment, uint32_t stripe,
                            const SegmentColumn& column, size_t row) {
  const auto batch = static_cast<uint32_t>(row / kScanBatchRows);
  const BatchKey key(segment_id, stripe, column.id, batch);
  Shard& shard = shards_[(segment_id + stripe + column.id + batch) % shards_.size()];
  if (std::optional<CachedPage> kept = shard.Find(key, row)) return *std::move(kept);
  CachedPage page = ReadPage(segment, stripe, column, row);
  shard.Add(key, page, shard_limit_bytes_);
  return page;
}

size_t LookupCache::memory_bytes() const {
  size_t bytes = 0;
  for (const Shard& shard : shards_) bytes += shard.memory_bytes();
  return bytes;
}

}  // namespace thetis
