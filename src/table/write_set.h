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
// Writes that were added after the last Read meet their keys only at the commit, so they never
// conflict. Reading pins a snapshot and settles the writes so far against it; the commit then fails
// with kConflict if another has since changed a row or a key that those changed.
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

  // Ends the set's use. While it waits for the tables, `stop` is asked whether to give up.
  void Commit(const Transaction& transaction, const std::function<bool()>& stop = {});

 private:
  struct TableWrites {
    std::unique_ptr<TableDraft> settled;
    std::vector<StagedWrite> pending;
    // For a table that the commit creates.
    std::string database;
    TablePtr created;
  };

  void Settle(uint64_t table_id, TableWrites& writes);

  Storage& storage_;
  SnapshotPtr pinned_;
  std::map<uint64_t, TableWrites> tables_;
};

}  // namespace thetis
