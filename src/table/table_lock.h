#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>

#include "catalog/snapshot.h"

namespace thetis {

class Storage;
struct TableGate;

// Keeps every commit to a table waiting: those of writes, compactions and other holders. Queries
// and the work before a commit go on. A thread may lock a table again, and locks several in the
// order of their ids. While it holds one, it commits writes only through a WriteSet.
class TableLock {
 public:
  static constexpr std::chrono::milliseconds kStopCheckInterval{50};

  // While it waits, `stop` is asked often whether to give up, with kCancelled.
  TableLock(Storage& storage, uint64_t table_id, const std::function<bool()>& stop = {});
  TableLock(const TableLock&) = delete;
  TableLock& operator=(const TableLock&) = delete;
  ~TableLock();

  // The table as it is now. Fails with kUnknownTable if it has been dropped.
  TablePtr table() const;
  TableGate& gate() const { return *gate_; }

 private:
  Storage& storage_;
  uint64_t table_id_;
  std::shared_ptr<TableGate> gate_;
};

}  // namespace thetis
