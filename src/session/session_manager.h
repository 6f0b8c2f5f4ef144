#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>

#include "session/partition_scheduler.h"
#include "session/schema_changes.h"

namespace thetis {

class QueryEngine;
class Storage;

// What sessions share, and the list of them. Thread-safe. It must outlive them.
class SessionManager {
 public:
  // Ends a session's statement and, unless `query_only`, its connection. Must not block.
  using Killer = std::function<void(bool query_only)>;

  SessionManager(Storage& storage, QueryEngine& engine) : storage_(storage), engine_(engine) {}

  Storage& storage() const { return storage_; }
  QueryEngine& engine() const { return engine_; }
  SchemaChanges& schema_changes() { return schema_changes_; }
  const PartitionScheduler& partition_scheduler() const { return partition_scheduler_; }

  // Returns a connection id that is not 0 and not in use.
  uint32_t Register(Killer killer);
  // Once this returns, the session's Killer is not running and will not be called.
  void Unregister(uint32_t id);
  // Fails with kInvalidArgument if no session has this id.
  void Kill(uint64_t id, bool query_only);

 private:
  Storage& storage_;
  QueryEngine& engine_;
  SchemaChanges schema_changes_;
  PartitionScheduler partition_scheduler_{storage_};

  std::mutex mutex_;
  uint32_t last_id_ = 0;
  std::map<uint64_t, Killer> killers_;
};

}  // namespace thetis
