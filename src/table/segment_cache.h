#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "base/file_store.h"
#include "base/memory_budget.h"
#include "catalog/snapshot.h"
#include "segment/segment_reader.h"

namespace thetis {

// Keeps the most recently used segments open, with the metadata that was read of them. It holds no
// values: those come from the operating system's cache. Thread-safe.
class SegmentCache {
 public:
  SegmentCache(FileStore& files, size_t memory_limit_bytes);

  std::shared_ptr<const SegmentReader> Open(const SegmentPtr& segment);

  // Closes the segments that no longer exist, which frees their space on disk.
  void CloseDropped();

 private:
  struct Entry {
    uint64_t id;
    std::weak_ptr<const Segment> segment;
    std::shared_ptr<const SegmentReader> reader;
    // As of its last use.
    size_t memory_bytes = 0;
  };
  using Position = std::list<Entry>::iterator;

  std::shared_ptr<const SegmentReader> Use(Position entry);
  Position Evict(Position entry);

  FileStore& files_;
  const size_t memory_limit_bytes_;
  const size_t open_limit_;
  // What of that memory the larger indexes of VARIANT paths may take.
  MemoryBudget index_budget_;

  std::mutex mutex_;
  std::list<Entry> entries_;  // Most recently used first.
  std::unordered_map<uint64_t, Position> by_id_;
  size_t memory_bytes_ = 0;
};

}  // namespace thetis
