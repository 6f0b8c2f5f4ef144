#include "table/table_scan.h"

#include <algorithm>
#include <utility>

#include "segment/stripe_cursor.h"
#include "table/row_selection.h"
#include "table/segment_cache.h"

namespace thetis {
namespace {

KeyRange KeyRangeOf(const SegmentSchema& schema, const ScanRequest& request) {
  std::vector<ValueRange> ranges;
  for (const SegmentColumn& key : std::span(schema.columns).first(schema.key_count)) {
    const auto found = std::ranges::find(request.columns, key.id, &ScanColumn::column_id);
    if (found == request.columns.end()) break;
    ranges.push_back(found->range);
  }
  return KeyRange::Of(ranges);
}

}  // namespace

TableScan::TableScan(Storage& storage, TablePtr table, ScanRequest request,
                     std::span<const TabletPlace> tablets)
    : storage_(storage),
      table_(std::move(table)),
      schema_(*table_->segment_schema),
      request_(std::move(request)) {
  const KeyRange keys = KeyRangeOf(schema_, request_);
  for (const TabletPlace place : tablets) {
    int64_t first_row_id = FirstRowId(place);
    for (const TabletSegment& entry :
         table_->partitions[place.partition]->tablets[place.bucket]->segments) {
      PlanSegment(entry, keys, first_row_id);
      first_row_id += static_cast<int64_t>(entry.segment->row_count);
    }
  }
}

void TableScan::PlanSegment(const TabletSegment& entry, const KeyRange& keys,
                            int64_t first_row_id) {
  const RowBitmap hidden =
      request_.with_tombstones ? entry.deleted : entry.deleted.With(entry.segment->tombstones);
  const auto reader = storage_.segments().Open(entry.segment);
  const std::span<const StripeInfo> stripes = reader->stripes();
  const auto indexes = keys.is_everything() ? std::span<const KeyIndex>() : reader->key_indexes();
  for (size_t stripe = 0; stripe < stripes.size(); ++stripe) {
    const RowList rows =
        indexes.empty() ? RowRange(0, stripes[stripe].row_count) : indexes[stripe].Find(keys);
    if (rows.empty()) {
      ++planned_.stripes;
      ++planned_.stripes_skipped;
    } else {
      morsels_.push_back({&entry.segment, stripe, rows, first_row_id, hidden});
    }
  }
  ++planned_.segments;
}

TableScan::~TableScan() = default;

// Work is counted in nanoseconds, roughly, on one stripe in which nothing is pruned.
size_t TableScan::UsefulThreads() {
  constexpr size_t kWorkPerThread = 400'000;
  constexpr size_t kWorkPerColumnOfStripe = 3'000;
  constexpr size_t kWorkPerValue = 4;
  constexpr size_t kWorkPerDocument = 2'000;
  if (morsels_.size() <= 1) return 1;

  ScanRequest unpruned = request_;
  size_t work_per_row = 0;
  for (ScanColumn& column : unpruned.columns) {
    column.range = {.admits_null = column.range.admits_null};
    work_per_row +=
        column.type.is_variant() && column.path.empty() ? kWorkPerDocument : kWorkPerValue;
  }
  const Morsel& sample = morsels_[morsels_.size() / 2];
  const auto reader = storage_.segments().Open(*sample.segment);
  const size_t sample_rows =
      StripeCursor(schema_, std::move(unpruned)).Begin(*reader, sample.stripe, sample.rows, 0);

  size_t rows = 0;
  for (const Morsel& morsel : morsels_) rows += morsel.rows.size();
  const size_t work = (morsels_.size() * request_.columns.size() * kWorkPerColumnOfStripe) +
                      (rows * sample_rows / sample.rows.size() * work_per_row);
  return std::clamp<size_t>(work / kWorkPerThread, 1, morsels_.size());
}

ScanCursor::ScanCursor(TableScan& scan)
    : scan_(scan), stripe_(std::make_unique<StripeCursor>(scan.schema_, scan.request_)) {
  if (!scan.has_cursor_.test_and_set()) stripe_->counters() = scan.planned_;
}

ScanCursor::~ScanCursor() = default;

bool ScanCursor::Next() {
  while (!stripe_->Next()) {
    const size_t number = scan_.next_morsel_++;
    if (number >= scan_.morsels_.size()) return false;
    const TableScan::Morsel& morsel = scan_.morsels_[number];
    if (morsel.segment != segment_) reader_ = scan_.storage_.segments().Open(*morsel.segment);
    segment_ = morsel.segment;
    stripe_->Begin(*reader_, morsel.stripe, morsel.rows, morsel.segment_first_row_id,
                   morsel.hidden);
  }
  return true;
}

size_t ScanCursor::size() const { return stripe_->size(); }

const Column& ScanCursor::Read(size_t index) { return stripe_->Read(index); }

void ScanCursor::Keep(std::span<const uint32_t> positions) { stripe_->Keep(positions); }

void ScanCursor::SetRange(size_t index, ValueRange range) {
  stripe_->SetRange(index, std::move(range));
}

const ScanCounters& ScanCursor::counters() const { return stripe_->counters(); }

}  // namespace thetis
