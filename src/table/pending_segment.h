#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/file_store.h"
#include "catalog/snapshot.h"
#include "segment/format.h"
#include "segment/segment_writer.h"

namespace thetis {

class Storage;

// A write up to this weight travels in its commit record, while the log holds less than the total.
inline constexpr size_t kMaxInlineWeightBytes = size_t{64} << 10;
inline constexpr size_t kMaxTotalInlineBytes = size_t{32} << 20;

// A segment that is being written. Unless finished, its file goes with it.
class PendingSegment {
 public:
  enum class Home : uint8_t { kFile, kLog };

  // The storage and the schema outlive it.
  PendingSegment(Storage& storage, const SegmentSchema& schema, Home home);
  PendingSegment(const PendingSegment&) = delete;
  PendingSegment& operator=(const PendingSegment&) = delete;
  ~PendingSegment();

  uint64_t id() const { return segment_.id; }
  uint64_t row_count() const { return segment_.row_count; }

  // Gives the next stripe, of so many rows, its number. For one thread.
  size_t NextStripe(size_t rows) {
    segment_.row_count += rows;
    return stripe_count_++;
  }
  // As SegmentWriter's.
  void AddStripe(size_t number, EncodedStripe stripe) {
    writer_->AddStripe(number, std::move(stripe));
  }

  // There is at least one stripe. Until a commit takes the result, its file goes with it.
  SegmentPtr Finish(RowBitmap tombstones);

 private:
  std::shared_ptr<FileStore> files_;
  Segment segment_;
  size_t stripe_count_ = 0;
  std::unique_ptr<WritableFile> file_;
  std::optional<SegmentWriter> writer_;
};

// Makes the files of finished segments durable.
void SyncSegments(FileStore& files, std::span<const SegmentPtr> segments);

}  // namespace thetis
