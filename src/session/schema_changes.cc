#include "session/schema_changes.h"

#include <utility>

namespace thetis {
namespace {

constexpr size_t kMaxKept = 10'000;

}  // namespace

void SchemaChanges::Add(SchemaChange change) {
  const std::scoped_lock lock(mutex_);
  if (changes_.size() == kMaxKept) changes_.pop_front();
  changes_.push_back(std::move(change));
}

std::vector<SchemaChange> SchemaChanges::InDatabase(uint64_t database_id) const {
  const std::scoped_lock lock(mutex_);
  std::vector<SchemaChange> found;
  for (const SchemaChange& change : changes_) {
    if (change.database_id == database_id) found.push_back(change);
  }
  return found;
}

}  // namespace thetis
