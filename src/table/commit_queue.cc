#include "table/commit_queue.h"

#include <exception>
#include <future>
#include <memory>
#include <mutex>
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

  std::vector<Request*> requests;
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

void Lead(Storage& storage, uint64_t table_id, CommitBatch& batch) {
  std::vector<uint64_t> changed;
  {
    const TableLock lock(storage, table_id);
    {
      TableGate& gate = lock.gate();
      const std::scoped_lock closing(gate.batch_mutex);
      if (gate.open_batch.get() == &batch) gate.open_batch.reset();
    }
    changed = CommitAll(storage, lock, batch.requests);
  }
  batch.end.set_value();
  storage.compactor().KeepUp(table_id, changed);
}

}  // namespace

void CommitThroughQueue(Storage& storage, const StagedWrite& write,
                        const Transaction& transaction) {
  const std::shared_ptr<TableGate> gate = storage.gates().Of(write.table->id);
  CommitBatch::Request request{.write = write, .transaction = transaction};
  const auto [batch, is_first] = Join(*gate, request);
  if (is_first) {
    Lead(storage, write.table->id, *batch);
  } else {
    batch->ended.wait();
  }
  if (request.failure) std::rethrow_exception(request.failure);
}

}  // namespace thetis
