#include "segment/variant_reader.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "segment/document_map_reader.h"
#include "segment/entry_loader.h"
#include "segment/run_reader.h"
#include "variant/document_assembler.h"
#include "variant/variant_cast.h"
#include "variant/variant_view.h"

namespace thetis {
namespace {

// True for each document that is not NULL.
class PresenceReader final : public SparseReader {
 public:
  explicit PresenceReader(const ChunkSource& source) {
    RowSet(source.chunk.value_count, source.stripe_rows)
        .Decode(source.NewReader().Read(source.present_rows()).data(), 0, source.stripe_rows,
                rows_);
  }

  RowList PresentRows() override { return rows_; }

 private:
  void AppendValues(RowList places, Column& out) override {
    out.Resize(places.size());
    std::ranges::fill(out.values<int8_t>(), 1);
  }

  Buffer<StripeRow> rows_;
};

// A path that no row has.
class AbsentReader final : public SparseReader {
 public:
  RowList PresentRows() override { return {}; }

 private:
  void AppendValues(RowList /*places*/, Column& /*out*/) override {}
};

// The leaves of a path that is not materialized.
class MapShardReader final : public SparseReader {
 public:
  MapShardReader(const ChunkSource& source, DocumentMapFilter& filter, std::string_view path,
                 const Type& type)
      : values_(type) {
    const auto add = [&](StripeRow row, std::string_view /*path*/, const Leaf& leaf) {
      if (leaf.tag == kNullTag) return;
      rows_.push_back(row);
      CastLeaf(leaf, values_, values_.AddRow());
    };
    DocumentMapReader(source, filter, RowRange(0, source.stripe_rows)).VisitLeaves(path, add);
  }

  RowList PresentRows() override { return rows_; }

 private:
  void AppendValues(RowList places, Column& out) override { Gather(values_, 0, places, out); }

  Buffer<StripeRow> rows_;
  Column values_;
};

// Rebuilds the value at a stored path from its entries, and follows any further keys inside it.
class DocumentReader final : public ColumnReader {
 public:
  DocumentReader(const ChunkSource& source, std::string path, std::span<const std::string> rest)
      : source_(source), path_(std::move(path)), rest_(rest) {}

  RowList PresentRows() override { return RowRange(0, source_.stripe_rows); }

  void Read(RowList rows, Column& out) override {
    if (!loaded_rest_) Load(rows);
    out.Resize(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      const auto entries = documents_.rows[loaded_rest_ ? rows[i] - first_loaded_ : i].entries();
      if (entries.empty()) {
        out.SetNull(i);
      } else {
        SetValue(assembler_.Assemble(entries, documents_.paths, path_.size()), out, i);
      }
    }
  }

 private:
  // Every load passes over all the runs, so a scan that asks for a second large batch is given the
  // rest of the stripe at once. Its first is loaded alone, which is enough for a LIMIT.
  void Load(RowList rows) {
    constexpr size_t kLargeBatchRows = 256;
    loaded_rest_ = rows.size() >= kLargeBatchRows && std::exchange(had_large_batch_, true);
    first_loaded_ = rows.front();
    documents_ = {};
    documents_ = LoadEntries(source_, path_,
                             loaded_rest_ ? RowRange(rows.front(), source_.stripe_rows) : rows);
  }

  void SetValue(std::string_view encoded, Column& out, size_t row) {
    if (path_.empty()) ++source_.counters.documents_built;
    const std::optional<VariantView> value = VariantView(encoded).Seek(rest_);
    if (!value || (!path_.empty() && value->kind() == VariantView::Kind::kNull)) {
      out.SetNull(row);
    } else if (rest_.empty() && out.type().is_variant()) {
      out.SetString(row, encoded);
    } else {
      CastLeaf(value->ToLeaf(scratch_), out, row);
    }
  }

  ChunkSource source_;
  std::string path_;
  std::span<const std::string> rest_;

  ShreddedDocuments documents_;
  bool had_large_batch_ = false;
  bool loaded_rest_ = false;
  size_t first_loaded_ = 0;
  DocumentAssembler assembler_;
  std::string scratch_;
};

}  // namespace

std::unique_ptr<ColumnReader> OpenVariantReader(const ChunkSource& source,
                                                const ScanColumn& column) {
  if (column.presence_only) return std::make_unique<PresenceReader>(source);
  std::string path;
  std::span<const std::string> rest = column.path;
  for (; !rest.empty() && path.size() <= kMaxShreddedObjectPathBytes; rest = rest.subspan(1)) {
    AppendEncodedKey(rest.front(), path);
  }
  if (path.empty()) {
    ++source.counters.whole_document_reads;
    return std::make_unique<DocumentReader>(source, path, rest);
  }

  // An object casts to NULL, unless it is to text, to a nested type or stays a VARIANT.
  const bool wants_objects = column.type.physical() == PhysicalType::kString;
  const auto [run, runs_below] = source.segment.kept_indexes().FindRuns(
      source.chunk, source.stripe_rows, path, wants_objects, source.counters.bytes_read);
  DocumentMapFilter map(source);
  const bool map_below = wants_objects && map.MayHaveLeafUnder(path);

  if (!rest.empty() || map_below || (wants_objects && runs_below)) {
    if (run || runs_below) ++source.counters.materialized_reads;
    if (map_below) ++source.counters.map_shard_reads;
    return std::make_unique<DocumentReader>(source, path, rest);
  }
  if (run) {
    ++source.counters.materialized_reads;
    return std::make_unique<RunReader>(source, *run, column.type);
  }
  if (!map.MayHaveLeafAt(path)) return std::make_unique<AbsentReader>();
  ++source.counters.map_shard_reads;
  return std::make_unique<MapShardReader>(source, map, path, column.type);
}

}  // namespace thetis
