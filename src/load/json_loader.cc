#include "load/json_loader.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <utility>

namespace thetis {
namespace {

constexpr size_t kChunkBytes = size_t{1} << 20;
// Short rows for a wide table take far more memory than text, so a chunk is decoded in slices whose
// rows have at most this many fixed bytes.
constexpr size_t kMaxFixedBytesPerSlice = size_t{2} << 20;

// What a row may take however short its text: a value or a default in every column.
size_t FixedRowBytes(const TableSchema& schema) {
  size_t bytes = 0;
  for (const ColumnSchema& column : schema.columns) {
    bytes += WidthOf(column.type.physical());
    if (column.default_text) bytes += column.default_text->size();
  }
  return bytes;
}

struct SharedChunk {
  std::unique_ptr<BodyChunk> chunk;
  std::atomic<size_t> undecoded_slices;
};

}  // namespace

JsonLoader::JsonLoader(Storage& storage, const TablePtr& table, const LoadOptions& options)
    : schema_(table->schema),
      framing_(options.framing),
      mapping_(*schema_, options),
      fixed_row_bytes_(FixedRowBytes(*schema_)),
      chunker_(framing_, kChunkBytes),
      writer_(storage, table) {}

void JsonLoader::Received(size_t bytes) try {
  std::unique_ptr<BodyChunk> chunk = chunker_.Received(bytes);
  if (!chunk) return;
  const bool is_flawed = chunk->flaw.has_value();
  Submit(std::move(chunk));
  // This throws, for the flaw or for a fault before it.
  if (is_flawed) writer_.Finish();
} catch (const BadRowError& error) {
  ThrowLocated(error);
}

uint64_t JsonLoader::Finish() try {
  Submit(chunker_.Finish());
  return writer_.Finish();
} catch (const BadRowError& error) {
  ThrowLocated(error);
}

Matching JsonLoader::matching() const {
  Matching all;
  for (const Summary& summary : summaries_) all.Add(summary.matching);
  return all;
}

std::vector<std::string> JsonLoader::unmatched_columns() const {
  const std::vector<bool> found = matching().found;
  std::vector<std::string> names;
  if (!std::ranges::contains(found, true)) return names;
  for (size_t column = 0; column < found.size(); ++column) {
    if (!found[column] && !std::ranges::contains(mapping_.omitted, column)) {
      names.push_back(schema_->columns[column].name);
    }
  }
  return names;
}

void JsonLoader::Submit(std::unique_ptr<BodyChunk> chunk) {
  // A chunk of lines with a flaw is flawed from its start.
  const bool has_lines = framing_ == JsonFraming::kLines && !chunk->flaw;
  const TextExtent extent = has_lines ? SplitLines(*chunk) : TextExtent::Of(chunk->text.bytes());

  const BodyChunk* const whole = chunk.get();
  const size_t rows = whole->rows.size();
  const size_t max_rows = std::max<size_t>(kMaxFixedBytesPerSlice / fixed_row_bytes_, 1);
  const size_t slices = std::max<size_t>((rows + max_rows - 1) / max_rows, 1);
  const auto shared = std::make_shared<SharedChunk>(std::move(chunk), slices);
  for (size_t i = 0; i < slices; ++i) {
    const ChunkSlice slice{
        .chunk = whole, .begin = rows * i / slices, .end = rows * (i + 1) / slices};
    Summary& summary = summaries_.emplace_back(Summary{.rows = slice.rows().size()});
    if (slice.is_last()) summary.extent = extent;
    const size_t bytes = slice.text_bytes() + (summary.rows * fixed_row_bytes_);
    writer_.Submit(bytes, [this, slice, shared, &summary](RowBuffer& out) {
      Decode(slice, summary, out);
      if (--shared->undecoded_slices == 0) chunker_.Recycle(std::move(shared->chunk));
    });
  }
}

void JsonLoader::Decode(const ChunkSlice& slice, Summary& summary, RowBuffer& out) const {
  try {
    summary.matching = DecodeJsonRows(slice, *schema_, mapping_, out);
  } catch (const BadRowError& error) {
    summary = {.extent = TextExtent::Of(slice.chunk->text.bytes().substr(0, error.place().offset)),
               .rows = error.place().row,
               .failed = true};
    throw;
  }
}

void JsonLoader::ThrowLocated(const BadRowError& error) const {
  TextExtent before;
  uint64_t rows_before = 0;
  for (const Summary& summary : summaries_) {
    before += summary.extent;
    rows_before += summary.rows;
    if (summary.failed) break;
  }
  std::string place = fmt::format("Line {}", before.line_breaks + 1);
  if (error.place().is_exact) place += fmt::format(", byte {}", before.last_line_bytes + 1);
  if (framing_ != JsonFraming::kLines) place += fmt::format(" (row {})", rows_before + 1);
  if (const ColumnSchema* column = error.place().column) {
    place += fmt::format(", column `{}`", column->name);
  }
  throw BodyError(error.code(), fmt::format("{}: {}.", place, error.what()), rows_before);
}

}  // namespace thetis
