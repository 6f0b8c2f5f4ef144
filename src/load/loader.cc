#include "load/loader.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "load/csv_format.h"
#include "load/json_format.h"
#include "load/row_sink.h"
#include "table/row_error.h"

namespace thetis {
namespace {

constexpr size_t kChunkBytes = size_t{1} << 20;
// Short rows for a wide table take far more memory than text, so a chunk is decoded in slices whose
// rows have at most this many fixed bytes.
constexpr size_t kMaxFixedBytesPerSlice = size_t{2} << 20;

struct SharedChunk {
  std::unique_ptr<BodyChunk> chunk;
  std::atomic<size_t> undecoded_slices;
};

std::unique_ptr<BodyFormat> MakeFormat(const LoadRequest& request) {
  if (const auto* json = std::get_if<JsonOptions>(&request.options.format)) {
    return std::make_unique<JsonFormat>(request, *json);
  }
  return std::make_unique<CsvFormat>(request, std::get<CsvDialect>(request.options.format));
}

BadRowError FlawError(const ChunkSlice& last) {
  const BodyChunk::Flaw& flaw = *last.chunk->flaw;
  return {ErrorCode::kBadValue, flaw.cause, {.row = last.size(), .offset = flaw.offset}};
}

std::string DescribeFault(std::string_view place, std::string_view column, std::string_view cause) {
  return column.empty() ? fmt::format("{}: {}.", place, cause)
                        : fmt::format("{}, column `{}`: {}.", place, column, cause);
}

}  // namespace

Loader::Loader(LoadRequest request)
    : request_(std::move(request)),
      format_(MakeFormat(request_)),
      framer_(format_->framer()),
      chunker_(framer_, kChunkBytes) {
  if (const LoadPlan* plan = format_->plan()) {
    writer_.emplace(request_.storage, request_.table, plan->write);
  }
}

void Loader::Received(size_t bytes) try {
  std::unique_ptr<BodyChunk> chunk = chunker_.Received(bytes);
  if (!chunk) return;
  const bool is_flawed = chunk->flaw.has_value();
  Submit(std::move(chunk));
  // This throws, for the flaw or for a fault before it.
  if (is_flawed) writer_->Finish();
} catch (const RowError& error) {
  throw Locate(error);
}

Loader::Outcome Loader::Finish() try {
  Submit(chunker_.Finish());
  if (!writer_) writer_.emplace(request_.storage, request_.table);
  const uint64_t written_rows = writer_->Finish();
  Matching matching;
  for (const Summary& summary : summaries_) matching.Add(summary.matching);
  return {.body_rows = next_.rows,
          .written_rows = written_rows,
          .remark = next_.rows == 0 ? "" : format_->Remark(matching)};
} catch (const RowError& error) {
  throw Locate(error);
}

void Loader::Submit(std::unique_ptr<BodyChunk> chunk) {
  try {
    format_->Prepare(*chunk);
    if (format_->plan() == nullptr && chunk->flaw) throw FlawError({.chunk = chunk.get()});
  } catch (const BadRowError& error) {
    throw Locate(error, {.chunk = chunk.get()}, next_);
  }
  const TextExtent extent = chunk->extent;
  const size_t rows = chunk->rows.size();
  if (const LoadPlan* plan = format_->plan()) {
    if (!writer_) writer_.emplace(request_.storage, request_.table, plan->write);
    SubmitSlices(std::move(chunk));
  }
  next_.text += extent;
  next_.rows += rows;
}

void Loader::SubmitSlices(std::unique_ptr<BodyChunk> chunk) {
  const BodyChunk* const whole = chunk.get();
  const size_t row_bytes = format_->plan()->fixed_row_bytes;
  const size_t rows = whole->rows.size();
  const size_t max_rows = std::max<size_t>(kMaxFixedBytesPerSlice / row_bytes, 1);
  const size_t slices = std::max<size_t>((rows + max_rows - 1) / max_rows, 1);
  const auto shared = std::make_shared<SharedChunk>(std::move(chunk), slices);
  for (size_t i = 0; i < slices; ++i) {
    const ChunkSlice slice{
        .chunk = whole, .begin = rows * i / slices, .end = rows * (i + 1) / slices};
    Summary& summary = summaries_.emplace_back(Summary{.rows_before = next_.rows + slice.begin});
    writer_->Submit(slice.text().size() + (slice.size() * row_bytes),
                    [this, slice, shared, start = next_, &summary](RowBuffer& out) {
                      Decode(slice, start, summary, out);
                      if (--shared->undecoded_slices == 0) {
                        chunker_.Recycle(std::move(shared->chunk));
                      }
                    });
  }
}

void Loader::Decode(const ChunkSlice& slice, const Start& start, Summary& summary,
                    RowBuffer& out) const try {
  const LoadPlan& plan = *format_->plan();
  const bool by_line = framer_.rows_start_lines();
  const auto origin = [&](size_t row) {
    return by_line ? start.text.line_breaks + slice.rows()[row].line : summary.rows_before + row;
  };
  const size_t rows = slice.size();
  if (plan.transform) {
    std::vector<Column> inputs;
    inputs.reserve(plan.columns.size());
    for (const LoadColumn& column : plan.columns) inputs.emplace_back(column.type);
    RowSink sink(plan, inputs, rows);
    summary.matching = format_->Decode(slice, sink);
    const RowTransform::Result result = plan.transform->Apply(std::move(inputs), rows);
    out.Append(result.columns);
    for (const uint32_t row : result.selected) summary.origins.Add(origin(row));
  } else {
    RowSink sink(plan, out, rows);
    summary.matching = format_->Decode(slice, sink);
    if (rows > 0 && origin(rows - 1) - origin(0) == rows - 1) {
      summary.origins.Add(origin(0), rows);
    } else {
      for (size_t row = 0; row < rows; ++row) summary.origins.Add(origin(row));
    }
  }
  if (slice.chunk->flaw && slice.is_last()) throw FlawError(slice);
} catch (const BadRowError& error) {
  throw Locate(error, slice, start);
}

BodyError Loader::Locate(const BadRowError& error, const ChunkSlice& slice,
                         const Start& start) const {
  const BadRowError::Place& fault = error.place();
  const size_t row = slice.begin + fault.row;
  const size_t offset = fault.offset ? *fault.offset : slice.chunk->rows[row].offset;
  TextExtent before = start.text;
  before += TextExtent::Of(slice.chunk->text.bytes().substr(0, offset), framer_.line_end());
  std::string place = fmt::format("Line {}", before.line_breaks + 1);
  if (fault.offset) place += fmt::format(", byte {}", before.last_line_bytes + 1);
  if (!framer_.rows_start_lines()) place += fmt::format(" (row {})", start.rows + row + 1);
  return {error.code(), DescribeFault(place, fault.column, error.what()), start.rows + row};
}

// For a row that was decoded, and that the table then refused.
BodyError Loader::Locate(const RowError& error) const {
  uint64_t index = error.row() - 1;
  auto summary = summaries_.begin();
  for (; index >= summary->origins.size(); ++summary) index -= summary->origins.size();
  const std::string place = fmt::format("{} {}", framer_.rows_start_lines() ? "Line" : "Row",
                                        summary->origins[index] + 1);
  return {error.code(), DescribeFault(place, error.column(), error.cause()),
          summary->rows_before + index};
}

}  // namespace thetis
