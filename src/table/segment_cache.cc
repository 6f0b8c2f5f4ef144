#include "table/segment_cache.h"

#include <sys/resource.h>

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace thetis {
namespace {

// The other half is for connections and for files being written.
size_t HalfOfOpenFileLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return std::clamp<rlim_t>(limit.rlim_cur / 2, 16, rlim_t{1} << 16);
}

}  // namespace

SegmentCache::SegmentCache(FileStore& files, size_t memory_limit_bytes)
    : files_(files),
      memory_limit_bytes_(memory_limit_bytes),
      open_limit_(HalfOfOpenFileLimit()),
      index_budget_(memory_limit_bytes / 2) {}

std::shared_ptr<const SegmentReader> SegmentCache::Open(const SegmentPtr& segment) {
  std::unique_lock lock(mutex_);
  if (const auto found = by_id_.find(segment->id); found != by_id_.end()) return Use(found->second);
  lock.unlock();

  const std::string name = SegmentFileName(segment->id);
  std::unique_ptr<ReadableFile> file =
      segment->inline_bytes ? OpenMemoryFile(name, segment->inline_bytes) : files_.Open(name);
  if (file->size() != segment->size_bytes) {
    Fail(ErrorCode::kCorruption,
         "Segment {} is damaged: it has {} bytes and should have {}. Restore the file from a copy.",
         file->name(), file->size(), segment->size_bytes);
  }
  auto reader = std::make_shared<const SegmentReader>(std::move(file), segment->id, &index_budget_);

  lock.lock();
  const auto [found, is_new] = by_id_.try_emplace(segment->id);
  if (is_new) {
    entries_.push_front({.id = segment->id, .segment = segment, .reader = std::move(reader)});
    found->second = entries_.begin();
  }
  return Use(found->second);
}

std::shared_ptr<const SegmentReader> SegmentCache::Use(Position entry) {
  entries_.splice(entries_.begin(), entries_, entry);
  memory_bytes_ -= std::exchange(entry->memory_bytes, entry->reader->memory_bytes());
  memory_bytes_ += entry->memory_bytes;
  while (entries_.size() > 1 &&
         (entries_.size() > open_limit_ || memory_bytes_ > memory_limit_bytes_)) {
    Evict(std::prev(entries_.end()));
  }
  return entry->reader;
}

SegmentCache::Position SegmentCache::Evict(Position entry) {
  memory_bytes_ -= entry->memory_bytes;
  by_id_.erase(entry->id);
  return entries_.erase(entry);
}

void SegmentCache::CloseDropped() {
  // Closing a deleted file can take long, so it happens after the lock is released.
  std::vector<std::shared_ptr<const SegmentReader>> dropped;
  const std::scoped_lock lock(mutex_);
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    if (entry->segment.expired()) {
      dropped.push_back(entry->reader);
      entry = Evict(entry);
    } else {
      ++entry;
    }
  }
}

}  // namespace thetis
