#include "segment/stripe_cursor.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "segment/stored_column.h"

namespace thetis {
namespace {

class RowIdReader final : public ColumnReader {
 public:
  RowIdReader(int64_t first_id, size_t stripe_rows) : first_id_(first_id), rows_(stripe_rows) {}

  RowList PresentRows() override { return RowRange(0, rows_); }

  RowList Prune(const ValueRange& range, RowList rows) override {
    const auto id_of = [&](StripeRow row) { return Int128{first_id_ + row}; };
    if (range.min) {
      rows = {std::ranges::lower_bound(rows, std::get<Int128>(*range.min), {}, id_of), rows.end()};
    }
    if (range.max) {
      rows = {rows.begin(),
              std::ranges::upper_bound(rows, std::get<Int128>(*range.max), {}, id_of)};
    }
    return rows;
  }

  void Read(RowList rows, Column& out) override {
    out.Resize(rows.size());
    std::ranges::transform(rows, out.values<int64_t>().begin(),
                           [&](StripeRow row) { return first_id_ + row; });
  }

 private:
  int64_t first_id_;
  size_t rows_;
};

RowList Between(RowList rows, StripeRow first, StripeRow last) {
  return {std::ranges::lower_bound(rows, first), std::ranges::upper_bound(rows, last)};
}

}  // namespace

StripeCursor::StripeCursor(const SegmentSchema& schema, ScanRequest request)
    : request_(std::move(request)) {
  outputs_.reserve(request_.columns.size());
  for (const ScanColumn& column : request_.columns) {
    const auto stored = std::ranges::find(schema.columns, column.column_id, &SegmentColumn::id);
    outputs_.push_back({.stored = stored == schema.columns.end() ? nullptr : &*stored,
                        .values = Column(column.type)});
  }
}

ColumnReader& StripeCursor::reader(size_t index) {
  Output& output = outputs_[index];
  if (output.reader) return *output.reader;
  const ScanColumn& column = request_.columns[index];
  if (column.column_id == kRowIdColumn) {
    const StripeInfo& stripe = segment_->stripes()[stripe_];
    output.reader =
        std::make_unique<RowIdReader>(first_row_id_ + stripe.first_row, stripe.row_count);
    return *output.reader;
  }
  output.reader = OpenColumn(*segment_, stripe_, *output.stored, column, counters_);
  return *output.reader;
}

size_t StripeCursor::Begin(const SegmentReader& segment, size_t stripe, RowList rows,
                           int64_t first_row_id, const RowBitmap& hidden) {
  for (Output& output : outputs_) output.reader.reset();
  segment_ = &segment;
  stripe_ = stripe;
  first_row_id_ = first_row_id;
  candidates_ = rows;
  const StripeInfo& info = segment.stripes()[stripe];
  const uint64_t hidden_count = hidden.CountIn(info.first_row, info.first_row + info.row_count);
  if (hidden_count == info.row_count) {
    candidates_ = {};
  } else {
    segment.Guarded([&] { ChooseCandidates(hidden_count == 0 && rows.size() == info.row_count); });
    candidates_ = WithoutHidden(candidates_, info.first_row, hidden, candidate_storage_);
  }
  ++counters_.stripes;
  if (candidates_.empty()) ++counters_.stripes_skipped;
  return candidates_.size();
}

void StripeCursor::ChooseCandidates(bool may_renumber) {
  const std::vector<ScanColumn>& columns = request_.columns;
  const auto needs_value = [](const ScanColumn& column) { return !column.range.admits_null; };
  const bool any_needs_value = std::ranges::any_of(columns, needs_value);

  // With no other column to line up with, it does not matter which rows the values are from.
  std::optional<size_t> renumbered;
  if (may_renumber && columns.size() == 1 && (any_needs_value || request_.may_skip_null_rows)) {
    renumbered = reader(0).RenumberPresentRows();
    if (renumbered) candidates_ = RowRange(0, *renumbered);
  }

  for (size_t index = 0; index < columns.size() && !candidates_.empty(); ++index) {
    const ValueRange& range = columns[index].range;
    if (range.admits_null) continue;
    if (range.min || range.max) candidates_ = reader(index).Prune(range, candidates_);
    if (!candidates_.empty()) KeepCandidatesIn(reader(index).PresentRows());
  }
  if (request_.may_skip_null_rows && !any_needs_value && !renumbered && !columns.empty()) {
    KeepCandidatesWithAnyValue();
  }
}

void StripeCursor::KeepCandidatesIn(RowList rows) {
  if (rows.empty() || candidates_.empty()) {
    candidates_ = {};
  } else if (IsContiguous(candidates_)) {
    candidates_ = Between(rows, candidates_.front(), candidates_.back());
  } else if (IsContiguous(rows)) {
    candidates_ = Between(candidates_, rows.front(), rows.back());
  } else {
    Buffer<StripeRow> both;
    std::ranges::set_intersection(candidates_, rows, std::back_inserter(both));
    candidate_storage_ = std::move(both);
    candidates_ = candidate_storage_;
  }
}

void StripeCursor::KeepCandidatesWithAnyValue() {
  Buffer<StripeRow> any;
  for (size_t index = 0; index < outputs_.size(); ++index) {
    const RowList present = reader(index).PresentRows();
    // Past this, picking rows out costs more than passing the NULLs on.
    if ((any.size() + present.size()) * 2 > candidates_.size()) return;
    Buffer<StripeRow> merged;
    std::ranges::set_union(any, present, std::back_inserter(merged));
    any = std::move(merged);
  }
  candidate_storage_ = std::move(any);
  KeepCandidatesIn(candidate_storage_);
}

bool StripeCursor::Next() {
  batch_ = candidates_.first(std::min(candidates_.size(), kScanBatchRows));
  candidates_ = candidates_.subspan(batch_.size());
  for (Output& output : outputs_) output.is_read = false;
  counters_.rows_read += batch_.size();
  return !batch_.empty();
}

const Column& StripeCursor::Read(size_t index) {
  Output& output = outputs_[index];
  if (!output.is_read) {
    output.values.Clear();
    if (!batch_.empty()) segment_->Guarded([&] { reader(index).Read(batch_, output.values); });
    output.is_read = true;
  }
  return output.values;
}

void StripeCursor::Keep(std::span<const uint32_t> positions) {
  if (positions.size() == batch_.size()) return;
  batch_storage_.reserve(kScanBatchRows);
  batch_storage_.resize(positions.size());
  for (size_t i = 0; i < positions.size(); ++i) batch_storage_[i] = batch_[positions[i]];
  batch_ = batch_storage_;
  for (Output& output : outputs_) {
    if (output.is_read) output.values.Keep(positions);
  }
}

RowList WithoutHidden(RowList rows, uint64_t first_row, const RowBitmap& hidden,
                      Buffer<StripeRow>& storage) {
  if (rows.empty() || hidden.empty()) return rows;
  const uint64_t begin = first_row + rows.front();
  const uint64_t end = first_row + rows.back() + 1;
  const std::vector<uint32_t> hidden_rows = hidden.RowsIn(begin, end);
  if (hidden_rows.empty()) return rows;
  Buffer<uint8_t> is_shown;
  is_shown.assign(end - begin, 1);
  for (const uint32_t row : hidden_rows) is_shown[row - begin] = 0;
  Buffer<StripeRow> shown(rows.size());
  size_t count = 0;
  const StripeRow first = rows.front();
  for (const StripeRow row : rows) {
    shown[count] = row;
    count += is_shown[row - first];
  }
  shown.resize(count);
  storage = std::move(shown);
  return storage;
}

}  // namespace thetis
