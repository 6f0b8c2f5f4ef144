#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/row_bitmap.h"
#include "segment/column_reader.h"
#include "segment/format.h"
#include "segment/scan_request.h"
#include "segment/segment_reader.h"
#include "types/column.h"

namespace thetis {

// Yields batches of the rows of one stripe after another, and reads a column only when asked and
// only for the rows that are left. For one thread.
class StripeCursor {
 public:
  // The schema outlives it.
  StripeCursor(const SegmentSchema& schema, ScanRequest request);

  // Starts on those of `rows` that the request's ranges do not rule out and that are not among the
  // segment's `hidden` rows, and returns how many they are. The segment must live until the next
  // Begin.
  size_t Begin(const SegmentReader& segment, size_t stripe, RowList rows, int64_t first_row_id,
               const RowBitmap& hidden = {});

  // Moves to the stripe's next batch. False at its end.
  bool Next();
  size_t size() const { return batch_.size(); }

  // The batch's values of the request's column `index`. Valid until Next; Keep narrows it in place.
  const Column& Read(size_t index);
  // Narrows the batch to the rows at `positions`, which ascend.
  void Keep(std::span<const uint32_t> positions);

  // Takes effect at the next Begin.
  void SetRange(size_t index, ValueRange range) {
    request_.columns[index].range = std::move(range);
  }

  ScanCounters& counters() { return counters_; }
  const ScanCounters& counters() const { return counters_; }

 private:
  struct Output {
    const SegmentColumn* stored;  // Null for the row id.
    std::unique_ptr<ColumnReader> reader;
    Column values;
    bool is_read = false;
  };

  ColumnReader& reader(size_t index);
  void ChooseCandidates(bool may_renumber);
  void KeepCandidatesIn(RowList rows);
  void KeepCandidatesWithAnyValue();

  ScanRequest request_;
  std::vector<Output> outputs_;
  ScanCounters counters_;

  const SegmentReader* segment_ = nullptr;
  size_t stripe_ = 0;
  int64_t first_row_id_ = 0;
  RowList candidates_;
  Buffer<StripeRow> candidate_storage_;
  RowList batch_;
  Buffer<StripeRow> batch_storage_;
};

// Those of `rows`, of a stripe that starts at `first_row` of its segment, that are not in `hidden`.
// The result is `rows` itself or lies in `storage`, as `rows` may.
RowList WithoutHidden(RowList rows, uint64_t first_row, const RowBitmap& hidden,
                      Buffer<StripeRow>& storage);

}  // namespace thetis
