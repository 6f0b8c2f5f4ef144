#include "catalog/recycle_bin_upkeep.h"

#include <string>
#include <utility>
#include <vector>

#include "catalog/recycle_bin.h"
#include "catalog/segment_files.h"

namespace thetis {
namespace {

// The file goes with the result, unless that is committed.
SegmentPtr CopyToFile(const Segment& segment, const std::shared_ptr<FileStore>& files) {
  SegmentPtr stored = ShareAsFile(segment);
  DeleteWhenUnused(stored, files);
  const std::unique_ptr<WritableFile> file = files->Create(SegmentFileName(segment.id));
  file->Append(*segment.inline_bytes);
  file->Close();
  return stored;
}

}  // namespace

void ExpireRecycled(Catalog& catalog, std::chrono::sys_seconds now) {
  const int64_t limit = (now - kRecycleBinRetention).time_since_epoch().count();
  const auto is_due = [&](const Recycled& entry) { return entry.drop_unix_seconds <= limit; };
  if (catalog.snapshot()->recycle_bin->FindLatest(is_due) == nullptr) return;
  CatalogChange change;
  change.ExpireRecycled(limit);
  catalog.Commit(std::move(change));
}

void StoreRecycledSegments(Catalog& catalog, const std::shared_ptr<FileStore>& files,
                           uint64_t max_bytes) {
  const std::shared_ptr<const RecycleBin> bin = catalog.snapshot()->recycle_bin;
  uint64_t kept_bytes = 0;
  CatalogChange change;
  std::vector<std::string> names;
  for (const auto& [id, entry] : bin->entries) {
    std::vector<SegmentPtr> stored;
    ForEachSegment(entry, [&](const SegmentPtr& segment) {
      if (!segment->inline_bytes) return;
      if (kept_bytes + segment->size_bytes <= max_bytes) {
        kept_bytes += segment->size_bytes;
        return;
      }
      stored.push_back(CopyToFile(*segment, files));
      names.push_back(SegmentFileName(segment->id));
    });
    if (!stored.empty()) change.StoreRecycled(entry, stored);
  }
  if (names.empty()) return;
  files->Sync(names);
  catalog.Commit(std::move(change));
}

}  // namespace thetis
