#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <unordered_map>

#include "catalog/catalog.h"

namespace thetis {

// The AUTO_INCREMENT counters of all tables. Values are leased from the catalog in blocks, so few
// writes wait for a sync, and a restart skips the rest of a block. Thread-safe.
class AutoIncrement {
 public:
  explicit AutoIncrement(Catalog& catalog) : catalog_(catalog) {}

  // Moves the table's counter to at least `lowest`, and returns the first of the next `count`
  // values. Fails with kOutOfRange if BIGINT has too few left.
  int64_t Take(uint64_t table_id, int64_t lowest, size_t count);

 private:
  struct Counter {
    int64_t next = 0;
    int64_t limit = 0;
  };

  Counter& Find(uint64_t table_id);

  Catalog& catalog_;
  std::mutex mutex_;
  std::unordered_map<uint64_t, Counter> counters_;
};

}  // namespace thetis
