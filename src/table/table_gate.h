#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "table/row_moves.h"

namespace thetis {

struct CommitBatch;

// What the commits to one table share.
struct TableGate {
  // Taken by TableLock. It guards `moves` too.
  std::recursive_timed_mutex mutex;
  RowMoves moves;

  // The writes that wait for the lock together, while more may join them (commit_queue.h).
  std::mutex batch_mutex;
  std::shared_ptr<CommitBatch> open_batch;
};

// Thread-safe.
class TableGates {
 public:
  std::shared_ptr<TableGate> Of(uint64_t table_id);
  // Frees what no write can need any more.
  void Prune();

 private:
  std::mutex mutex_;
  std::unordered_map<uint64_t, std::shared_ptr<TableGate>> gates_;
};

}  // namespace thetis
