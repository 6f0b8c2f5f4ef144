#include "catalog/segment_files.h"

#include <absl/container/flat_hash_set.h>
#include <spdlog/spdlog.h>

#include <exception>
#include <utility>

#include "base/error.h"
#include "catalog/recycle_bin.h"

namespace thetis {
namespace {

struct SegmentDeleter {
  void operator()(const Segment* segment) const {
    if (files) DeleteSegmentFile(*segment, *files);
    delete segment;
  }

  // Set while the catalog does not have the segment.
  std::shared_ptr<FileStore> files;
};

}  // namespace

SegmentPtr ShareSegment(Segment segment) {
  return {new Segment(std::move(segment)), SegmentDeleter()};
}

SegmentPtr ShareAsFile(Segment segment) {
  segment.inline_bytes = nullptr;
  return ShareSegment(std::move(segment));
}

void DeleteWhenUnused(const SegmentPtr& segment, std::shared_ptr<FileStore> files) {
  std::get_deleter<SegmentDeleter>(segment)->files = std::move(files);
}

void DeleteSegmentFile(const Segment& segment, FileStore& files) noexcept {
  if (segment.inline_bytes) return;
  try {
    files.Remove(SegmentFileName(segment.id));
  } catch (const std::exception& error) {
    spdlog::warn("An unused file stays until the next start. {}", error.what());
  }
}

void SweepSegmentFiles(const Snapshot& snapshot, uint64_t id_limit, FileStore& files) {
  absl::flat_hash_set<uint64_t> unused;
  for (const std::string& name : files.List()) {
    const std::optional<uint64_t> id = SegmentIdOfFile(name);
    if (!id) continue;
    if (*id >= id_limit) {
      Fail(ErrorCode::kCorruption,
           "The commit log is missing, empty or older than the segment file '{}'. No file was "
           "deleted. Restore the data directory from a backup.",
           name);
    }
    unused.insert(*id);
  }
  // An inline segment may have a file, from a copy that was never committed.
  const auto keep = [&](const SegmentPtr& segment) {
    if (!segment->inline_bytes) unused.erase(segment->id);
  };
  for (const auto& [database_name, database] : snapshot.databases) {
    for (const auto& [table_name, table] : database->tables) ForEachSegment(*table, keep);
  }
  for (const auto& [id, entry] : snapshot.recycle_bin->entries) ForEachSegment(entry, keep);
  for (const uint64_t id : unused) DeleteSegmentFile({.id = id}, files);
}

}  // namespace thetis
