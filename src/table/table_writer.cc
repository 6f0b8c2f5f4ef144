#include "table/table_writer.h"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <utility>

#include "table/commit_queue.h"
#include "table/compactor.h"
#include "table/segment_stager.h"
#include "table/writer_registry.h"

namespace thetis {
namespace {

// Buffers are flushed after this much input too, since input that leaves no rows still advances the
// shredder's counts.
constexpr size_t kMaxInputBytesPerFlush = size_t{1} << 30;
// What is reserved for each byte of input in flight, and of buffer, which a flush must encode.
constexpr size_t kBytesPerInputByte = 3;
constexpr size_t kBytesPerBufferedByte = 2;
constexpr std::chrono::seconds kMemoryPatience{120};
constexpr std::chrono::milliseconds kMemoryRetryInterval{50};

// Segments that the commit will write anew are kept in memory, up to this weight.
constexpr size_t kMaxScratchBytes = size_t{16} << 20;

// The buffered bytes at which a write is flushed: a stripe for each core to encode, and enough to
// repay numbering and sorting the paths afresh.
size_t FlushBytes(Storage& storage) {
  return std::clamp<size_t>(storage.pool().thread_count(), 4, 16) * storage.stripe_weight_bytes();
}

bool IsSmall(std::span<const RowBlock> blocks) {
  size_t weight = 0;
  for (const RowBlock& block : blocks) {
    if (weight + block.row_count > kMaxInlineWeightBytes) return false;
    const Buffer<uint32_t> weights = block.RowWeights();
    weight = std::accumulate(weights.begin(), weights.end(), weight);
  }
  return weight <= kMaxInlineWeightBytes;
}

}  // namespace

TableWriter::TableWriter(Storage& storage, TablePtr table, WriteOptions options)
    : storage_(storage),
      staged_{.table = std::move(table), .options = std::move(options)},
      computed_(storage, *staged_.table, staged_.options),
      router_(storage, staged_.table, staged_.options),
      deleted_rows_(staged_.options.partitions_are_temporary ? staged_.table->temporary_partitions
                                                             : staged_.table->partitions),
      reservation_(std::in_place, storage.write_budget()),
      fills_(storage.pool()) {
  const auto schema = StagingSchema(*staged_.table, staged_.options);
  types_.reserve(schema->columns.size());
  for (const SegmentColumn& column : schema->columns) types_.push_back(column.type);
  storage.writers().Add(*this);
}

TableWriter::~TableWriter() { storage_.writers().Remove(*this); }

std::unique_lock<std::mutex> TableWriter::Enter() {
  std::unique_lock lock(in_use_);
  if (failure_) std::rethrow_exception(failure_);
  return lock;
}

void TableWriter::Submit(size_t input_bytes, Fill fill) {
  const auto lock = Enter();
  fills_.WaitUntilAtMost(2 * storage_.pool().thread_count());
  Piece& piece = Admit(input_bytes);
  fills_.Run([this, input_bytes, &piece, fill = std::move(fill)]() mutable {
    RunFill(input_bytes, fill, piece);
  });
}

void TableWriter::Append(std::span<const Column> columns) {
  const auto lock = Enter();
  size_t input_bytes = 0;
  for (const Column& column : columns) input_bytes += column.memory_bytes();
  Fill fill = [columns](RowBuffer& buffer) { buffer.Append(columns); };
  RunFill(input_bytes, fill, Admit(input_bytes));
}

// Makes room for a fill, and gives it its place in the order of the input.
TableWriter::Piece& TableWriter::Admit(size_t input_bytes) {
  const size_t needed = input_bytes * kBytesPerInputByte;
  const bool full =
      buffered_bytes_ >= FlushBytes(storage_) || input_bytes_ >= kMaxInputBytesPerFlush;
  if (full || !reservation_->TryGrow(needed)) {
    Flush(false);
    WaitForMemory(needed);
  }
  input_bytes_ += input_bytes;
  storage_.compactor().NoteWrite();
  return pieces_.emplace_back();
}

// This writer holds no memory. Busy ones soon flush by themselves; one whose client has paused
// would not, so it is flushed from here.
void TableWriter::WaitForMemory(size_t bytes) {
  const size_t limit = storage_.write_budget().limit_bytes();
  const auto deadline = std::chrono::steady_clock::now() + kMemoryPatience;
  while (!reservation_->TryGrow(bytes, kMemoryRetryInterval)) {
    if (bytes > limit || std::chrono::steady_clock::now() > deadline) {
      Fail(ErrorCode::kOutOfMemory,
           "This write needs {} MB more of the {} MB that all writes share. Send smaller rows or "
           "fewer writes at once, or raise --memory-limit.",
           (bytes >> 20) + 1, limit >> 20);
    }
    storage_.writers().FlushLargestIdle(*this);
  }
}

void TableWriter::FlushForAnother() {
  try {
    Flush(false);
  } catch (...) {
    failure_ = std::current_exception();
    buffers_.clear();
    buffered_bytes_ = 0;
    reservation_.reset();
  }
}

void TableWriter::RunFill(size_t input_bytes, Fill& fill, Piece& piece) {
  std::unique_lock lock(mutex_);
  if (idle_buffers_.empty()) {
    idle_buffers_.push_back(buffers_.size());
    buffers_.push_back(std::make_unique<RowBuffer>(types_));
  }
  piece.buffer = idle_buffers_.back();
  idle_buffers_.pop_back();
  RowBuffer& buffer = *buffers_[piece.buffer];
  lock.unlock();

  const size_t bytes_before = buffer.memory_bytes();
  piece.begin = buffer.row_count();
  fill(buffer);
  piece.end = buffer.row_count();
  try {
    computed_.Fill(buffer, piece.begin);
  } catch (const RowError& error) {
    piece.failure = std::make_unique<RowError>(error);
    buffer.Truncate(piece.begin);
  }
  const size_t added = std::max(buffer.memory_bytes(), bytes_before) - bytes_before;
  buffered_bytes_ += added;
  reservation_->Grow(added * kBytesPerBufferedByte);
  reservation_->Shrink(input_bytes * kBytesPerInputByte);

  lock.lock();
  idle_buffers_.push_back(piece.buffer);
}

void TableWriter::Flush(bool is_last) {
  fills_.WaitUntilAtMost(0);
  if (buffers_.empty()) return;
  {
    std::vector<RowBlock> blocks;
    for (const auto& buffer : std::exchange(buffers_, {})) blocks.push_back(buffer->Finish());
    Buffer<RowRef> rows;
    for (const Piece& piece : pieces_) {
      if (piece.failure) throw piece.failure->After(row_count_ + rows.size());
      for (uint32_t row = piece.begin; row < piece.end; ++row)
        rows.push_back({.block = piece.buffer, .row = row});
    }
    auto destinations = router_.Route(blocks, rows, row_count_);
    if (is_last && row_count_ == 0 && IsSmall(blocks)) {
      for (auto& destination : destinations) {
        staged_.additions.emplace_back(destination.partition, destination.bucket,
                                       std::move(destination.rows));
      }
      if (!rows.empty()) staged_.blocks = std::move(blocks);
    } else {
      Stage(std::move(destinations), blocks, is_last);
    }
    row_count_ += rows.size();
  }
  idle_buffers_.clear();
  pieces_.clear();
  input_bytes_ = 0;
  reservation_->Shrink(buffered_bytes_.exchange(0) * kBytesPerBufferedByte);
}

void TableWriter::Stage(std::vector<RowRouter::Destination> destinations,
                        std::span<const RowBlock> blocks, bool is_last) {
  const bool in_memory = is_last && buffered_bytes_ <= kMaxScratchBytes &&
                         MergesValues(*staged_.table->schema, staged_.options);
  const SegmentStager stager(storage_, *staged_.table, staged_.options, blocks);
  std::vector<SegmentPtr> segments(destinations.size());
  // Each encoding thread holds a stripe's scratch, so this one only waits.
  TaskGroup tablets(storage_.pool());
  for (size_t index = 0; index < destinations.size(); ++index) {
    tablets.Run([&, index] {
      segments[index] =
          stager.Stage(std::move(destinations[index].rows),
                       in_memory ? PendingSegment::Home::kLog : PendingSegment::Home::kFile);
    });
  }
  tablets.WaitUntilAtMost(0);
  for (size_t index = 0; index < destinations.size(); ++index) {
    AdditionFor(destinations[index]).segments.push_back({.segment = std::move(segments[index])});
  }
}

StagedWrite::Addition& TableWriter::AdditionFor(const RowRouter::Destination& destination) {
  const auto [position, is_new] = addition_positions_.try_emplace(
      destination.partition->tablets[destination.bucket]->id, staged_.additions.size());
  if (is_new) staged_.additions.emplace_back(destination.partition, destination.bucket);
  return staged_.additions[position->second];
}

void TableWriter::Delete(std::span<const int64_t> row_ids) {
  const auto lock = Enter();
  deleted_rows_.Add(row_ids);
}

uint64_t TableWriter::Finish() {
  const auto lock = Enter();
  Flush(true);
  staged_.deletions = deleted_rows_.Finish();
  if (MergesValues(*staged_.table->schema, staged_.options)) return row_count_;
  std::vector<SegmentPtr> segments;
  for (const StagedWrite::Addition& addition : staged_.additions) {
    for (const TabletSegment& entry : addition.segments) segments.push_back(entry.segment);
  }
  SyncSegments(*storage_.files(), segments);
  return row_count_;
}

void TableWriter::Commit(const Transaction& transaction, const std::function<bool()>& stop) {
  CommitThroughQueue(storage_, Release(), transaction, stop);
}

}  // namespace thetis
