#include "table/write_set.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <array>
#include <deque>
#include <exception>
#include <utility>

#include "table/compactor.h"
#include "table/pending_segment.h"
#include "table/storage.h"
#include "table/table_draft.h"
#include "table/table_gate.h"
#include "table/table_lock.h"

namespace thetis {
namespace {

// Past this much, a table's writes are settled, which bounds the memory that they hold.
constexpr size_t kMaxPendingBytes = 1024 * kMaxInlineWeightBytes;

size_t BytesHeldBy(const StagedWrite& write) {
  size_t bytes = 0;
  for (const StagedWrite::Addition& addition : write.additions) {
    for (const TabletSegment& entry : addition.segments) {
      if (entry.segment->inline_bytes) bytes += entry.segment->size_bytes;
    }
  }
  return std::max<size_t>(bytes, kMaxInlineWeightBytes);
}

bool ReplacesRows(const StagedWrite& write) {
  return write.table->schema->model == KeyModel::kUnique;
}

// Whether a sum may overflow, or a new key be refused. An UPDATE's rows meet no stored ones.
bool MayFailAgainstKeys(const StagedWrite& write) {
  if (write.additions.empty() || !write.deletions.empty()) return false;
  const bool is_partial = write.options.update != WriteOptions::Update::kWholeRows;
  if (is_partial && write.options.refuses_new_keys) return true;
  const TableSchema& schema = *write.table->schema;
  for (size_t index = schema.key_count; index < schema.columns.size(); ++index) {
    const ColumnSchema& column = schema.columns[index];
    const bool needs_value = !column.nullable && !column.default_text && !column.default_is_now;
    if (column.aggregation == Aggregation::kSum ||
        (is_partial && needs_value && !ColumnSetContains(write.options.given_columns, index))) {
      return true;
    }
  }
  return false;
}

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
    writes.settled->MergeOwnSegments();
    view->ReplaceTable(writes.settled->table());
  }
  return view;
}

std::unique_ptr<TableDraft> WriteSet::StartDraft(const TablePtr& base,
                                                 const TableWrites& writes) const {
  return writes.settled ? std::make_unique<TableDraft>(*writes.settled)
                        : std::make_unique<TableDraft>(storage_, base, nullptr);
}

void WriteSet::Settle(uint64_t table_id, TableWrites& writes) {
  pinned_ = snapshot();
  // A copy, so that a failure leaves the writes pending.
  auto draft = StartDraft(pinned_->GetTable(table_id), writes);
  ApplyAll(writes.pending, *draft);
  writes = {.settled = std::move(draft)};
}

void WriteSet::AddTable(std::string database, TablePtr table) {
  TableWrites& writes = tables_[table->id];
  writes.database = std::move(database);
  writes.created = std::move(table);
}

WriteSet::TableWrites& WriteSet::MakeRoom(uint64_t table_id) {
  TableWrites& writes = tables_[table_id];
  if (writes.pending_bytes >= kMaxPendingBytes && !writes.created) Settle(table_id, writes);
  return writes;
}

void WriteSet::Add(StagedWrite write) {
  TableWrites& writes = MakeRoom(write.table->id);
  writes.pending_bytes += BytesHeldBy(write);
  writes.pending.push_back(std::move(write));
}

// The trial outlasts others' commits, so that a write is not tried again for each of them. Only a
// failure needs the table as it is now.
void WriteSet::TryAndAdd(StagedWrite write) {
  if (!MayFailAgainstKeys(write)) return Add(std::move(write));
  const uint64_t table_id = write.table->id;
  TableWrites& writes = MakeRoom(table_id);
  const absl::Cleanup forget_if_unwritten = [&] {
    if (!writes.settled && writes.pending.empty()) tables_.erase(table_id);
  };
  const TablePtr base = snapshot()->GetTable(table_id);
  if (writes.trial && writes.trial_base->schema != base->schema) writes.trial.reset();
  try {
    Try(write, base, writes);
  } catch (const Error&) {
    if (!writes.trial || writes.trial_base == base) throw;
    writes.trial.reset();
    Try(write, base, writes);
  }
  Add(std::move(write));
}

void WriteSet::Try(const StagedWrite& write, const TablePtr& base, TableWrites& writes) {
  auto draft =
      writes.trial ? std::make_unique<TableDraft>(*writes.trial) : StartDraft(base, writes);
  ApplyAll(std::span(writes.pending).subspan(writes.trial ? writes.tried_count : 0), *draft);
  draft->MergeOwnSegments();
  if (!writes.trial) writes.trial_base = base;
  writes.trial = std::move(draft);
  writes.tried_count = writes.pending.size();
  ApplyAll({&write, 1}, *writes.trial);
  ++writes.tried_count;
}

void WriteSet::Commit(const Transaction& transaction, const std::function<bool()>& stop) {
  for (auto& [table_id, writes] : tables_) {
    // A write may name the settled draft's rows and partitions, or replace a row that was read.
    const bool may_replace_read_rows =
        pinned_ && !writes.created && std::ranges::any_of(writes.pending, ReplacesRows);
    if (!writes.settled && !may_replace_read_rows) continue;
    Settle(table_id, writes);
    writes.pending.push_back(writes.settled->Collapse());
  }
  std::map<uint64_t, std::vector<uint64_t>> changed_partitions;
  {
    std::deque<TableLock> locks;
    CatalogChange change;
    for (auto& [table_id, writes] : tables_) {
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
