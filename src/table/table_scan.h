#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "segment/format.h"
#include "segment/scan_request.h"
#include "table/storage.h"
#include "types/column.h"

namespace thetis {

class SegmentReader;
class StripeCursor;
struct KeyRange;

// One pass over a version of a table, which its cursors share out between them.
class TableScan {
 public:
  // Reads the rows of `tablets` that are not deleted. A row's id does not depend on `tablets`.
  TableScan(Storage& storage, TablePtr table, ScanRequest request,
            std::span<const TabletPlace> tablets);
  ~TableScan();

  // How many cursors have enough work to pay for a thread. At least 1.
  size_t UsefulThreads();

 private:
  friend class ScanCursor;

  // The rows of one stripe that the key index lets through.
  struct Morsel {
    const SegmentPtr* segment;
    size_t stripe;
    std::span<const uint16_t> rows;
    int64_t segment_first_row_id;
    RowBitmap hidden;
  };

  void PlanSegment(const TabletSegment& entry, const KeyRange& keys, int64_t first_row_id);

  Storage& storage_;
  TablePtr table_;
  const SegmentSchema& schema_;
  ScanRequest request_;
  std::vector<Morsel> morsels_;
  std::atomic<size_t> next_morsel_ = 0;
  // What planning saw, which the first cursor reports.
  ScanCounters planned_;
  std::atomic_flag has_cursor_;
};

// One thread's part in a scan. It yields batches of rows and reads a column only when asked, for
// the rows that are left, so read the filtered columns first.
class ScanCursor {
 public:
  explicit ScanCursor(TableScan& scan);
  ~ScanCursor();

  // Moves to the next batch, of 1 to kScanBatchRows rows. False at the end.
  bool Next();
  size_t size() const;

  // The batch's values of the request's column `index`. Valid until Next; Keep narrows it in place.
  const Column& Read(size_t index);
  // Narrows the batch to the rows at `positions`, which ascend.
  void Keep(std::span<const uint32_t> positions);

  // Replaces a column's range for the stripes not yet begun, for filters that tighten as they run.
  void SetRange(size_t index, ValueRange range);

  const ScanCounters& counters() const;

 private:
  TableScan& scan_;
  const SegmentPtr* segment_ = nullptr;
  std::shared_ptr<const SegmentReader> reader_;
  std::unique_ptr<StripeCursor> stripe_;
};

}  // namespace thetis
