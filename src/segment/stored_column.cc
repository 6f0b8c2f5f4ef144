#include "segment/stored_column.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "segment/chunk_source.h"
#include "segment/entry_loader.h"
#include "segment/run_reader.h"
#include "segment/variant_reader.h"
#include "types/cast.h"
#include "variant/value_text.h"

namespace thetis {
namespace {

using Formers = std::span<const ColumnHistory::Former>;

void CheckConverted(Conversion result, const Type& type) {
  if (result == Conversion::kOk) return;
  Fail(ErrorCode::kInternal, "A stored value does not fit its column's type {}.", type.ToString());
}

void CastAll(const Column& values, Column& out) {
  out.Resize(values.size());
  for (size_t row = 0; row < values.size(); ++row) {
    CheckConverted(CastValue(values, row, out, row, Fit::kExact), out.type());
  }
}

// Takes `values`, of the first of `formers`, through the later ones to the type of `out`.
void Widen(Column values, Formers formers, Column& out) {
  for (const ColumnHistory::Former& former : formers.subspan(1)) {
    Column wider(former.type);
    CastAll(values, wider);
    values = std::move(wider);
  }
  CastAll(values, out);
}

// Reads a column that the segment has under the first of `formers`.
class WidenedReader final : public ColumnReader {
 public:
  WidenedReader(const ChunkSource& source, Formers formers, const Type& type)
      : stored_(source, formers.front().type),
        formers_(formers),
        keeps_ranges_(formers.front().type.is_integer() && type.is_integer()) {}

  RowList PresentRows() override { return stored_.PresentRows(); }

  RowList Prune(const ValueRange& range, RowList rows) override {
    return keeps_ranges_ ? stored_.Prune(range, rows) : rows;
  }

  RowList PageAround(size_t row, RowList rows) override { return stored_.PageAround(row, rows); }

  void Read(RowList rows, Column& out) override {
    Column values(formers_.front().type);
    stored_.Read(rows, values);
    Widen(std::move(values), formers_, out);
  }

 private:
  RunReader stored_;
  Formers formers_;
  bool keeps_ranges_;
};

// Reads a column that was added after the segment was written.
class BackfillReader final : public ColumnReader {
 public:
  BackfillReader(const SegmentColumn& column, size_t stripe_rows) : stripe_rows_(stripe_rows) {
    if (!column.history.backfill_text) return;
    const Formers formers = column.history.formers;
    Column first(formers.empty() ? column.type : formers.front().type);
    CheckConverted(ParseValue(first, first.AddRow(), *column.history.backfill_text, Fit::kExact),
                   first.type());
    if (formers.empty()) {
      value_ = std::move(first);
    } else {
      Widen(std::move(first), formers, value_.emplace(column.type));
    }
  }

  RowList PresentRows() override { return RowRange(0, value_ ? stripe_rows_ : 0); }

  void Read(RowList rows, Column& out) override {
    out.Resize(rows.size());
    if (!value_) {
      for (size_t row = 0; row < rows.size(); ++row) out.SetNull(row);
    } else if (out.physical() == PhysicalType::kString) {
      out.SetString(0, value_->GetString(0));
      std::ranges::fill(out.values<StringRef>(), StringRef(out.values<StringRef>()[0]));
    } else {
      VisitPhysical(out.physical(), [&]<typename T>(std::type_identity<T>) {
        std::ranges::fill(out.values<T>(), value_->values<T>()[0]);
      });
    }
  }

 private:
  std::optional<Column> value_;
  size_t stripe_rows_;
};

ShreddedDocuments ReadDocuments(const SegmentReader& segment, size_t stripe,
                                const SegmentColumn& column, RowList rows, ScanCounters& counters) {
  if (segment.HasColumn(column.id)) {
    return LoadEntries(ChunkSource(segment, stripe, column.id, column.type, counters), {}, rows);
  }
  ShreddedDocuments nulls;
  nulls.rows.assign(rows.size(), {});
  return nulls;
}

}  // namespace

std::unique_ptr<ColumnReader> OpenColumn(const SegmentReader& segment, size_t stripe,
                                         const SegmentColumn& column, const ScanColumn& read,
                                         ScanCounters& counters) {
  if (segment.HasColumn(column.id)) {
    const ChunkSource source(segment, stripe, column.id, column.type, counters);
    if (column.type.is_variant()) return OpenVariantReader(source, read);
    return std::make_unique<RunReader>(source, column.type);
  }
  for (Formers formers = column.history.formers; !formers.empty(); formers = formers.subspan(1)) {
    const auto& [id, type] = formers.front();
    if (!segment.HasColumn(id)) continue;
    return std::make_unique<WidenedReader>(ChunkSource(segment, stripe, id, type, counters),
                                           formers, column.type);
  }
  return std::make_unique<BackfillReader>(column, segment.stripes()[stripe].row_count);
}

RowBlock ReadRows(const SegmentReader& segment, const SegmentSchema& schema, size_t stripe,
                  RowList rows, const std::vector<bool>& wanted) {
  RowBlock block{.row_count = rows.size()};
  block.columns.reserve(schema.columns.size());
  ScanCounters counters;
  segment.Guarded([&] {
    for (const SegmentColumn& column : schema.columns) {
      const bool is_wanted = wanted.empty() || wanted[block.columns.size()];
      if (column.type.is_variant()) {
        block.columns.emplace_back(is_wanted
                                       ? ReadDocuments(segment, stripe, column, rows, counters)
                                       : ShreddedDocuments());
        continue;
      }
      Column values(column.type);
      if (is_wanted) OpenColumn(segment, stripe, column, {}, counters)->Read(rows, values);
      block.columns.emplace_back(std::move(values));
    }
  });
  return block;
}

}  // namespace thetis
