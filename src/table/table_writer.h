#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "segment/row_buffer.h"
#include "table/computed_columns.h"
#include "table/row_error.h"
#include "table/row_router.h"
#include "table/row_selection.h"
#include "table/staged_write.h"
#include "table/storage.h"

namespace thetis {

// Gathers one atomic write to a table, on all cores and in bounded memory. For one calling thread.
// Destroying it uncommitted leaves nothing behind.
//
// Callers give only values that fit their columns, with no NULL in a NOT NULL column, except as
// WriteOptions and IsComputed say. Rows have every column of the table, hidden ones too.
class TableWriter {
 public:
  // Adds whole rows to a buffer that no other thread is using.
  using Fill = std::move_only_function<void(RowBuffer&)>;

  TableWriter(Storage& storage, TablePtr table, WriteOptions options = {});
  ~TableWriter();

  // Runs `fill` on the task pool. `input_bytes` is the size of the input that it holds. Blocks
  // while the pool or memory is behind. If fills throw, a later call rethrows the earliest one's
  // exception, after every fill before that one has finished.
  void Submit(size_t input_bytes, Fill fill);

  // Copies rows given as one Column for each of the table's columns.
  void Append(std::span<const Column> columns);

  // Deletes rows, before any is added, by the ids that a scan of the same TablePtr gave them. The
  // commit fails with kConflict if another write has deleted or replaced one meanwhile.
  void Delete(std::span<const int64_t> row_ids);

  // Waits for the fills, then stores and syncs every row. Returns how many were added.
  uint64_t Finish();
  // The lowest AUTO_INCREMENT value that was made for them.
  std::optional<int64_t> first_generated_id() const { return computed_.first_id(); }
  // After Finish, one of these. Commit makes the write visible, durably; writes that wait for the
  // same table share the work and the sync, and may be stopped as a TableLock is.
  void Commit(const Transaction& transaction, const std::function<bool()>& stop = {});
  StagedWrite Release() { return std::move(staged_); }

 private:
  friend class WriterRegistry;

  // The rows that one fill added.
  struct Piece {
    uint32_t buffer = 0;
    uint32_t begin = 0;
    uint32_t end = 0;
    // Thrown once the rows before it have been counted.
    std::unique_ptr<RowError> failure;
  };

  std::unique_lock<std::mutex> Enter();
  Piece& Admit(size_t input_bytes);
  void RunFill(size_t input_bytes, Fill& fill, Piece& piece);
  void WaitForMemory(size_t bytes);
  void Flush(bool is_last);
  void FlushForAnother();
  void Stage(std::vector<RowRouter::Destination> destinations, std::span<const RowBlock> blocks,
             bool is_last);
  StagedWrite::Addition& AdditionFor(const RowRouter::Destination& destination);

  Storage& storage_;
  StagedWrite staged_;
  std::vector<Type> types_;
  ComputedColumns computed_;
  RowRouter router_;
  RowSelection deleted_rows_;

  // Held during each call, and by another writer while it flushes this one.
  std::mutex in_use_;
  // What went wrong in such a flush, for the next call to throw.
  std::exception_ptr failure_;

  // What has come since the last flush.
  std::mutex mutex_;
  std::vector<std::unique_ptr<RowBuffer>> buffers_;
  std::vector<uint32_t> idle_buffers_;
  std::deque<Piece> pieces_;
  std::atomic<size_t> buffered_bytes_ = 0;
  size_t input_bytes_ = 0;
  std::optional<Reservation> reservation_;

  // Positions in the staged additions, by tablet id.
  std::unordered_map<uint64_t, size_t> addition_positions_;
  uint64_t row_count_ = 0;

  // Last, so that it waits for running fills before what they use is destroyed.
  TaskGroup fills_;
};

}  // namespace thetis
