#include "table/pending_segment.h"

#include <string>
#include <utility>

#include "catalog/segment_files.h"
#include "table/storage.h"

namespace thetis {
namespace {

class StringFile final : public WritableFile {
 public:
  explicit StringFile(std::shared_ptr<std::string> contents) : contents_(std::move(contents)) {}

  void Append(std::string_view bytes) override { contents_->append(bytes); }
  void Close() override {}

 private:
  std::shared_ptr<std::string> contents_;
};

}  // namespace

PendingSegment::PendingSegment(Storage& storage, const SegmentSchema& schema, Home home)
    : files_(storage.files()), segment_{.id = storage.catalog().NewId()} {
  if (home == Home::kFile) {
    file_ = files_->Create(SegmentFileName(id()));
  } else {
    auto contents = std::make_shared<std::string>();
    segment_.inline_bytes = contents;
    file_ = std::make_unique<StringFile>(std::move(contents));
  }
  writer_.emplace(schema, *file_, id());
}

PendingSegment::~PendingSegment() {
  if (file_) DeleteSegmentFile(segment_, *files_);
}

SegmentPtr PendingSegment::Finish(RowBitmap tombstones) {
  segment_.size_bytes = writer_->Finish();
  segment_.tombstones = std::move(tombstones);
  SegmentPtr segment = ShareSegment(segment_);
  DeleteWhenUnused(segment, files_);
  writer_.reset();
  file_.reset();
  return segment;
}

void SyncSegments(FileStore& files, std::span<const SegmentPtr> segments) {
  std::vector<std::string> names;
  for (const SegmentPtr& segment : segments) {
    if (!segment->inline_bytes) names.push_back(SegmentFileName(segment->id));
  }
  if (!names.empty()) files.Sync(names);
}

}  // namespace thetis
