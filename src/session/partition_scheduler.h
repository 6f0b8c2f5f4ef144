#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "base/periodic_task.h"
#include "catalog/snapshot.h"

namespace thetis {

class Storage;

// Adds and drops partitions as the tables' policies ask, at the start and then every minute.
// Thread-safe.
class PartitionScheduler {
 public:
  struct Status {
    std::optional<std::chrono::sys_seconds> checked;
    std::optional<std::chrono::sys_seconds> changed;
    // Of the last check, if it failed.
    std::string failure;
  };

  explicit PartitionScheduler(Storage& storage);

  // Brings every table up to `now`. One that fails does not hold up the others.
  void Run(std::chrono::sys_seconds now);

  // Since the server started.
  Status StatusOf(uint64_t table_id) const;

 private:
  // Returns whether it changed the table.
  bool Update(const Table& table, std::chrono::sys_seconds now);

  Storage& storage_;
  mutable std::mutex mutex_;
  std::map<uint64_t, Status> statuses_;
  // Last, so that it ends first.
  PeriodicTask task_;
};

}  // namespace thetis
