#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "table/staged_write.h"

namespace thetis {

class Storage;
class TableDraft;

// Writes to any tables that are committed together, or dropped with it. For one thread at a time.
//
// Without a Read, writes meet their keys only at the commit, so they never conflict. Reading pins a
// snapshot, and so do writes that hold too much memory. The writes are then settled against it, and
// the commit fails with kConflict if another has since changed a row or a key that they changed.
class WriteSet {
 public:
  explicit WriteSet(Storage& storage);
  ~WriteSet();

  // For finding the table to write to.
  SnapshotPtr snapshot() const;
  // The pinned snapshot, with the writes so far. If one of those fails, so will every later call.
  SnapshotPtr Read();

  // Creates the table, which is from Catalog::NewTable, in the commit. It may be written to, but
  // not read.
  void AddTable(std::string database, TablePtr table);
  // An overwrite cannot be followed by a Read.
  void Add(StagedWrite write);
  // As Add, but a write that would fail against its keys, as they are now, fails here instead of
  // at the commit, and is left out. Such a write is merged twice.
  void TryAndAdd(StagedWrite write);

  // Ends the set's use. While it waits for the tables, `stop` is asked whether to give up.
  void Commit(const Transaction& transaction, const std::function<bool()>& stop = {});

 private:
  struct TableWrites {
    std::unique_ptr<TableDraft> settled;
    std::vector<StagedWrite> pending;
    size_t pending_bytes = 0;
    // What the first `tried_count` of them make of `trial_base`. It is never committed.
    std::unique_ptr<TableDraft> trial;
    TablePtr trial_base;
    size_t tried_count = 0;
    // For a table that the commit creates.
    std::string database;
    TablePtr created;
  };

  std::unique_ptr<TableDraft> StartDraft(const TablePtr& base, const TableWrites& writes) const;
  void Settle(uint64_t table_id, TableWrites& writes);
  TableWrites& MakeRoom(uint64_t table_id);
  void Try(const StagedWrite& write, const TablePtr& base, TableWrites& writes);

  Storage& storage_;
  SnapshotPtr pinned_;
  std::map<uint64_t, TableWrites> tables_;
};

}  // namespace thetis
