#include "catalog/recycle_bin.h"

namespace thetis {

Recycled::Kind Recycled::kind() const {
  if (partition) return Kind::kPartition;
  return table ? Kind::kTable : Kind::kDatabase;
}

uint64_t Recycled::id() const {
  if (partition) return partition->id;
  return table ? table_id : database_id;
}

bool Recycled::IsWithin(uint64_t owner_id) const {
  return id() == owner_id || (table_id != 0 && table_id == owner_id) || database_id == owner_id;
}

const Recycled* RecycleBin::FindLatest(const std::function<bool(const Recycled&)>& test) const {
  const Recycled* latest = nullptr;
  for (const auto& [id, entry] : entries) {
    if ((latest == nullptr || entry.number > latest->number) && test(entry)) latest = &entry;
  }
  return latest;
}

}  // namespace thetis
