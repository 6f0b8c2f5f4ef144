#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <vector>

namespace thetis {

// An ALTER TABLE that changed columns.
struct SchemaChange {
  uint64_t id = 0;
  uint64_t database_id = 0;
  uint64_t table_id = 0;
  std::string table_name;
  int64_t start_unix_seconds = 0;
  int64_t finish_unix_seconds = 0;
};

// The latest changes since the server started. In Doris they are jobs, so scripts wait for them to
// be listed as finished. Thread-safe.
class SchemaChanges {
 public:
  void Add(SchemaChange change);
  // Oldest first.
  std::vector<SchemaChange> InDatabase(uint64_t database_id) const;

 private:
  mutable std::mutex mutex_;
  std::deque<SchemaChange> changes_;
};

}  // namespace thetis
