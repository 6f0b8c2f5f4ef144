#include "table/write_set.h"

#include <algorithm>
#include <array>
#include <deque>
#include <exception>
#include <utility>

#include "table/compactor.h"
#include "table/storage.h"
#include "table/table_draft.h"
#include "table/table_gate.h"
#include "table/table_lock.h"

namespace thetis {
namespace {

// Past this many, a table's writes are settled, which bounds the memory that small ones hold.
constexpr size_t kMaxPendingWrites = 1024;

void ApplyAll(std::span<const StagedWrite> writes, TableDraft& draft) {
  std::vector<const StagedWrite*> pointers;
  for (const StagedWrite& write : writes) pointers.push_back(&write);
  draft.Apply(pointers, [](size_t) { std::rethrow_exception(std::current_exception()); });
}

}  // namespace

WriteSet::WriteSet(Storage& storage) : storage_(storage) {}

WriteSet::~WriteSet() = default;

SnapshotPtr WriteSet::snapshot() const { return pinned_ ? pinned_ : storage_.catalog().snapshot(); }

SnapshotPtr WriteSet::Read() {
  pinned_ = snapshot();
  const auto view = std::make_shared<Snapshot>(*pinned_);
  for (auto& [table_id, writes] : tables_) {
    if (writes.created) continue;
    Settle(table_id, writes);
    view->ReplaceTable(writes.settled->table());
  }
  return view;
}

void WriteSet::Settle(uint64_t table_id, TableWrites& writes) {
  pinned_ = snapshot();
  // A copy, so that a failure leaves the writes pending.
  auto draft = writes.settled
                   ? std::make_unique<TableDraft>(*writes.settled)
                   : std::make_unique<TableDraft>(storage_, pinned_->GetTable(table_id), nullptr);
  ApplyAll(writes.pending, *draft);
  writes.settled = std::move(draft);
  writes.pending.clear();
}

void WriteSet::AddTable(std::string database, TablePtr table) {
  TableWrites& writes = tables_[table->id];
  writes.database = std::move(database);
  writes.created = std::move(table);
}

void WriteSet::Add(StagedWrite write) {
  const uint64_t table_id = write.table->id;
  TableWrites& writes = tables_[table_id];
  if (writes.pending.size() >= kMaxPendingWrites && !writes.created) Settle(table_id, writes);
  writes.pending.push_back(std::move(write));
}

void WriteSet::Commit(const Transaction& transaction, const std::function<bool()>& stop) {
  std::map<uint64_t, std::vector<uint64_t>> changed_partitions;
  {
    std::deque<TableLock> locks;
    CatalogChange change;
    for (auto& [table_id, writes] : tables_) {
      // Deletions may name rows by the settled draft's partitions, so it takes them too.
      if (writes.settled) {
        const auto deletes = [](const StagedWrite& write) { return !write.deletions.empty(); };
        if (std::ranges::any_of(writes.pending, deletes)) Settle(table_id, writes);
        writes.pending.insert(writes.pending.begin(), writes.settled->Collapse());
      }
      const TableLock& lock = locks.emplace_back(storage_, table_id, stop);
      TableDraft draft(storage_, writes.created ? writes.created : lock.table(),
                       &lock.gate().moves);
      ApplyAll(writes.pending, draft);
      if (writes.created) {
        change.CreateTable(writes.database, *draft.table());
      } else {
        draft.Describe(change);
      }
      changed_partitions.emplace(table_id, draft.changed_partitions());
    }
    storage_.catalog().Commit(std::move(change), std::array{&transaction});
  }
  for (const auto& [table_id, partitions] : changed_partitions) {
    storage_.compactor().KeepUp(table_id, partitions);
  }
}

}  // namespace thetis
