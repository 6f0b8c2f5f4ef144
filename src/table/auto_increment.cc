#include "table/auto_increment.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace thetis {
namespace {

constexpr int64_t kLeaseSize = 100'000;
constexpr int64_t kEnd = std::numeric_limits<int64_t>::max();

}  // namespace

int64_t AutoIncrement::Take(uint64_t table_id, int64_t lowest, size_t count) {
  const std::scoped_lock lock(mutex_);
  Counter& counter = Find(table_id);
  const int64_t first = std::max(counter.next, lowest);
  if (std::cmp_greater(count, kEnd - first)) {
    Fail(ErrorCode::kOutOfRange,
         "The AUTO_INCREMENT column has reached the end of BIGINT. Give its values in the write.");
  }
  const int64_t next = first + static_cast<int64_t>(count);
  if (next > counter.limit) {
    const int64_t limit = next + std::min(kLeaseSize, kEnd - next);
    CatalogChange lease;
    lease.LeaseAutoIncrement(table_id, limit);
    catalog_.Commit(std::move(lease));
    counter.limit = limit;
  }
  counter.next = next;
  return first;
}

AutoIncrement::Counter& AutoIncrement::Find(uint64_t table_id) {
  if (const auto known = counters_.find(table_id); known != counters_.end()) return known->second;
  const SnapshotPtr snapshot = catalog_.snapshot();
  std::erase_if(counters_, [&](const auto& entry) { return !snapshot->FindTable(entry.first); });
  const int64_t limit = snapshot->GetTable(table_id)->auto_increment_limit;
  return counters_[table_id] = {.next = limit, .limit = limit};
}

}  // namespace thetis
