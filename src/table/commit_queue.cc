#include "table/commit_queue.h"

#include <exception>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "table/compactor.h"
#include "table/storage.h"
#include "table/table_draft.h"
#include "table/table_gate.h"
#include "table/table_lock.h"

namespace thetis {

struct CommitBatch {
  struct Request {
    const StagedWrite& write;
    const Transaction& transaction;
    std::exception_ptr failure;
  };

  // Both are guarded by the gate's batch_mutex, until it is closed.
  std::vector<Request*> requests;
  bool is_closed = false;
  // Whether its leader gave up, so that the others must join another.
  bool is_abandoned = false;
  // One call wakes every waiter, and none then needs a lock.
  std::promise<void> end;
  std::shared_future<void> ended = end.get_future().share();
};

namespace {

// Gives each request its outcome, and returns the partitions that changed.
std::vector<uint64_t> CommitAll(Storage& storage, const TableLock& lock,
                                std::span<CommitBatch::Request* const> requests) noexcept try {
  std::vector<const StagedWrite*> writes;
  writes.reserve(requests.size());
  for (const auto* request : requests) writes.push_back(&request->write);
  TableDraft draft(storage, lock.table(), &lock.gate().moves);
  draft.Apply(writes, [&](size_t index) { requests[index]->failure = std::current_exception(); });

  std::vector<const Transaction*> transactions;
  transactions.reserve(requests.size());
  for (const auto* request : requests) {
    if (!request->failure) transactions.push_back(&request->transaction);
  }
  CatalogChange change;
  draft.Describe(change);
  std::vector<uint64_t> changed = draft.changed_partitions();
  storage.catalog().Commit(std::move(change), transactions);
  return changed;
} catch (...) {
  for (auto* request : requests) request->failure = std::current_exception();
  return {};
}

// Returns the batch that the request is now in, and whether it is the first there. An overwrite is
// alone, so that what it puts in the recycle bin has every write that was acknowledged before it.
std::pair<std::shared_ptr<CommitBatch>, bool> Join(TableGate& gate, CommitBatch::Request& request) {
  const bool is_alone = request.write.options.overwrite != WriteOptions::Overwrite::kNone;
  const std::scoped_lock lock(gate.batch_mutex);
  const bool is_first = is_alone || !gate.open_batch;
  std::shared_ptr<CommitBatch> batch = is_first ? std::make_shared<CommitBatch>() : gate.open_batch;
  batch->requests.push_back(&request);
  if (!is_alone) gate.open_batch = batch;
  return {std::move(batch), is_first};
}

void Close(TableGate& gate, CommitBatch& batch) {
  const std::scoped_lock lock(gate.batch_mutex);
  batch.is_closed = true;
  if (gate.open_batch.get() == &batch) gate.open_batch.reset();
}

void Lead(Storage& storage, uint64_t table_id, TableGate& gate, CommitBatch& batch,
          const std::function<bool()>& stop) {
  std::optional<TableLock> lock;
  try {
    lock.emplace(storage, table_id, stop);
  } catch (...) {
    Close(gate, batch);
    batch.is_abandoned = true;
    batch.end.set_value();
    throw;
  }
  Close(gate, batch);
  const std::vector<uint64_t> changed = CommitAll(storage, *lock, batch.requests);
  lock.reset();
  batch.end.set_value();
  storage.compactor().KeepUp(table_id, changed);
}

void Follow(TableGate& gate, CommitBatch& batch, CommitBatch::Request& request,
            const std::function<bool()>& stop) {
  while (batch.ended.wait_for(TableLock::kStopCheckInterval) != std::future_status::ready) {
    if (!stop || !stop()) continue;
    const std::scoped_lock lock(gate.batch_mutex);
    if (batch.is_closed) continue;
    std::erase(batch.requests, &request);
    Fail(ErrorCode::kCancelled, "The statement was cancelled.");
  }
}

}  // namespace

void CommitThroughQueue(Storage& storage, const StagedWrite& write, const Transaction& transaction,
                        const std::function<bool()>& stop) {
  const std::shared_ptr<TableGate> gate = storage.gates().Of(write.table->id);
  CommitBatch::Request request{.write = write, .transaction = transaction};
  while (true) {
    const auto [batch, is_first] = Join(*gate, request);
    if (is_first) {
      Lead(storage, write.table->id, *gate, *batch, stop);
    } else {
      Follow(*gate, *batch, request, stop);
    }
    if (!batch->is_abandoned) break;
  }
  if (request.failure) std::rethrow_exception(request.failure);
}

}  // namespace thetis
