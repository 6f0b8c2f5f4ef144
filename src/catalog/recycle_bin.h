#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

#include "catalog/shared_map.h"
#include "catalog/snapshot.h"

namespace thetis {

inline constexpr std::chrono::days kRecycleBinRetention{1};

// A database, table or partition that was dropped without FORCE.
struct Recycled {
  enum class Kind : uint8_t { kDatabase, kTable, kPartition };

  Kind kind() const;
  uint64_t id() const;
  // Whether it is, or was part of, the thing with this id.
  bool IsWithin(uint64_t owner_id) const;

  // Orders the entries by when they were dropped. A restart may change it.
  uint64_t number = 0;
  int64_t drop_unix_seconds = 0;
  std::string name;
  uint64_t database_id = 0;
  uint64_t table_id = 0;  // 0 for a database.
  // A database has neither of these: its tables are entries of their own.
  TablePtr table;
  PartitionPtr partition;
  // Of a table: whether it went with its database, and so comes back with it.
  bool went_with_database = false;
  // Of a partition.
  bool is_temporary = false;
};

struct RecycleBin {
  // The last to be dropped of those that pass the test. Null if none does.
  const Recycled* FindLatest(const std::function<bool(const Recycled&)>& test) const;

  // By id.
  SharedMap<uint64_t, Recycled> entries;
  // Greater than every entry's number.
  uint64_t next_number = 1;
};

// Calls `visit` with each SegmentPtr.
void ForEachSegment(const Recycled& entry, const auto& visit) {
  if (entry.table) ForEachSegment(*entry.table, visit);
  if (entry.partition) ForEachSegment(*entry.partition, visit);
}

}  // namespace thetis
