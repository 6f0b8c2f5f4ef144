#include "segment/stripe_encoder.h"

#include <algorithm>
#include <concepts>

#include "segment/encoding/column_page.h"
#include "segment/encoding/row_set.h"
#include "segment/key_finder.h"
#include "segment/key_index.h"
#include "segment/page_list.h"
#include "segment/variant_chunk_writer.h"

namespace thetis {
namespace {

Chunk WriteColumnChunk(std::span<const Column* const> sources, std::span<const RowRef> rows,
                       bool has_small_pages, Bytes& stripe) {
  constexpr size_t kSmallPageStringBytes = size_t{8} << 10;
  const size_t max_bytes = has_small_pages ? kSmallPageStringBytes : kPageStringBytes;
  Buffer<StripeRow> present;
  PageListWriter list;
  Column page(sources.front()->type());
  VisitPhysical(page.physical(), [&]<typename T>(std::type_identity<T>) {
    for (size_t row = 0; row < rows.size();) {
      page.Resize(std::min(kMaxPageValues, rows.size() - row));
      const std::span<T> values = page.values<T>();
      size_t count = 0;
      for (size_t bytes = 0; row < rows.size() && count < values.size() && bytes < max_bytes;
           ++row) {
        const Column& source = *sources[rows[row].block];
        if (source.IsNull(rows[row].row)) continue;
        present.push_back(row);
        values[count] = source.values<T>()[rows[row].row];
        if constexpr (std::same_as<T, StringRef>) bytes += values[count].size();
        ++count;
      }
      if (count == 0) break;
      page.Resize(count);
      EncodeColumnPage(page, list.page());
      list.EndPage(count, ZoneMap::Of(page));
    }
  });

  Chunk chunk{.value_count = static_cast<uint32_t>(present.size())};
  size_t start = stripe.size();
  list.Finish(stripe);
  chunk.EndSection(Section::kValues, start, stripe);
  start = stripe.size();
  RowSet(present.size(), rows.size()).Encode(present, stripe);
  chunk.EndSection(Section::kRows, start, stripe);
  return chunk;
}

}  // namespace

bool DefersMaterialization(const VariantLayout& layout, uint64_t segment_rows) {
  return layout.doc_mode && segment_rows < layout.materialization_min_rows;
}

StripeEncoder::StripeEncoder(const SegmentSchema& schema, std::vector<const RowBlock*> blocks)
    : schema_(schema), blocks_(std::move(blocks)), documents_(schema.columns.size()) {
  for (size_t column = 0; column < schema.columns.size(); ++column) {
    if (!schema.columns[column].type.is_variant()) continue;
    Documents& documents = documents_[column];
    for (const RowBlock* block : blocks_) documents.blocks.push_back(&block->documents(column));
    documents.paths = std::make_unique<PathUnion>(documents.blocks, schema.columns[column].variant);
  }
}

EncodedStripe StripeEncoder::Encode(const PickedRows& picked, size_t first, size_t count,
                                    size_t weight_bytes, uint64_t segment_rows) const {
  EncodedStripe stripe{
      .row_count = static_cast<uint32_t>(count),
      .weight_bytes = static_cast<uint32_t>(std::min<size_t>(weight_bytes, UINT32_MAX))};
  stripe.bytes.reserve(weight_bytes / 2);
  stripe.chunks.reserve(schema_.columns.size());
  const std::span<const RowRef> keys = std::span(picked.rows).subspan(first, count);
  for (size_t column = 0; column < schema_.columns.size(); ++column) {
    const Documents& documents = documents_[column];
    const VariantLayout& layout = schema_.columns[column].variant;
    Chunk& chunk = stripe.chunks.emplace_back(
        documents.paths
            ? WriteVariantChunk(documents.blocks, *documents.paths,
                                picked.RefsOf(column).subspan(first, count), layout,
                                !DefersMaterialization(layout, segment_rows), stripe.bytes)
            : WriteColumn(picked, column, first, count, stripe.bytes));
    if (column == 0 && schema_.has_key_filter) {
      const size_t start = stripe.bytes.size();
      EncodeKeyFilter(blocks_, keys, schema_.key_count, stripe.bytes);
      chunk.EndSection(kKeyFilterSection, start, stripe.bytes);
    }
  }
  KeyIndex::Encode(blocks_, keys, schema_.key_count, stripe.key_index);
  return stripe;
}

Chunk StripeEncoder::WriteColumn(const PickedRows& picked, size_t column, size_t first,
                                 size_t count, Bytes& stripe) const {
  if (const Column* own = picked.OwnValuesOf(column)) {
    Buffer<RowRef> rows(count);
    for (uint32_t i = 0; i < count; ++i)
      rows[i] = {.block = 0, .row = static_cast<uint32_t>(first + i)};
    return WriteColumnChunk({&own, 1}, rows, schema_.has_small_pages, stripe);
  }
  std::vector<const Column*> sources;
  sources.reserve(blocks_.size());
  for (const RowBlock* block : blocks_) sources.push_back(&block->column(column));
  return WriteColumnChunk(sources, picked.RefsOf(column).subspan(first, count),
                          schema_.has_small_pages, stripe);
}

}  // namespace thetis
