#include "table/commit_queue.h"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <utility>
#include <vector>

#include "table/compactor.h"
#include "table/storage.h"
#include "table/table_draft.h"
#include "table/table_gate.h"
#include "table/table_lock.h"

namespace thetis {

// Each has its own condition, so that a commit wakes only the threads that can go on.
struct CommitRequest {
  enum class Turn : uint8_t { kWait, kLead, kDone };

  void Wake(Turn next) {
    const std::scoped_lock lock(mutex);
    turn = next;
    woken.notify_one();
  }
  Turn Wait() {
    std::unique_lock lock(mutex);
    woken.wait(lock, [&] { return turn != Turn::kWait; });
    return turn;
  }

  const StagedWrite& write;
  const Transaction& transaction;
  std::exception_ptr failure;
  std::mutex mutex;
  std::condition_variable woken;
  Turn turn = Turn::kWait;
};

namespace {

// Gives each request its outcome, and returns the partitions that changed.
std::vector<uint64_t> CommitBatch(Storage& storage, const TableLock& lock,
                                  std::span<CommitRequest* const> batch) noexcept try {
  std::vector<const StagedWrite*> writes;
  for (const CommitRequest* request : batch) writes.push_back(&request->write);
  TableDraft draft(storage, lock.table(), &lock.gate().moves);
  draft.Apply(writes, [&](size_t index) { batch[index]->failure = std::current_exception(); });

  std::vector<const Transaction*> transactions;
  for (const CommitRequest* request : batch) {
    if (!request->failure) transactions.push_back(&request->transaction);
  }
  CatalogChange change;
  draft.Describe(change);
  std::vector<uint64_t> changed = draft.changed_partitions();
  storage.catalog().Commit(std::move(change), transactions);
  return changed;
} catch (...) {
  for (CommitRequest* request : batch) request->failure = std::current_exception();
  return {};
}

// An overwrite is committed alone, so that what it puts in the recycle bin has every write that was
// acknowledged before it.
std::vector<CommitRequest*> TakeBatch(TableGate& gate) {
  const std::scoped_lock lock(gate.queue_mutex);
  const auto overwrite = std::ranges::find_if(gate.queue, [](const CommitRequest* request) {
    return request->write.options.overwrite != WriteOptions::Overwrite::kNone;
  });
  const auto end = std::max(overwrite, gate.queue.begin() + 1);
  std::vector<CommitRequest*> batch(gate.queue.begin(), end);
  gate.queue.erase(gate.queue.begin(), end);
  return batch;
}

// The leader's own request is the first in the queue.
void Lead(Storage& storage, TableGate& gate, uint64_t table_id) {
  std::vector<CommitRequest*> batch;
  std::vector<uint64_t> changed;
  {
    const TableLock lock(storage, table_id);
    batch = TakeBatch(gate);
    changed = CommitBatch(storage, lock, batch);
  }
  for (CommitRequest* request : std::span(batch).subspan(1))
    request->Wake(CommitRequest::Turn::kDone);
  {
    const std::scoped_lock lock(gate.queue_mutex);
    gate.has_leader = !gate.queue.empty();
    if (gate.has_leader) gate.queue.front()->Wake(CommitRequest::Turn::kLead);
  }
  storage.compactor().KeepUp(table_id, changed);
}

}  // namespace

void CommitThroughQueue(Storage& storage, const StagedWrite& write,
                        const Transaction& transaction) {
  const std::shared_ptr<TableGate> gate = storage.gates().Of(write.table->id);
  CommitRequest request{.write = write, .transaction = transaction};
  std::unique_lock lock(gate->queue_mutex);
  gate->queue.push_back(&request);
  const bool is_first = !std::exchange(gate->has_leader, true);
  lock.unlock();
  if (is_first || request.Wait() == CommitRequest::Turn::kLead)
    Lead(storage, *gate, write.table->id);
  if (request.failure) std::rethrow_exception(request.failure);
}

}  // namespace thetis
