#include "table/table_gate.h"

namespace thetis {

std::shared_ptr<TableGate> TableGates::Of(uint64_t table_id) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<TableGate>& gate = gates_[table_id];
  if (!gate) gate = std::make_shared<TableGate>();
  return gate;
}

void TableGates::Prune() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(gates_, [](const auto& entry) {
    if (entry.second.use_count() > 1) return false;
    const std::scoped_lock unused(entry.second->mutex);
    entry.second->moves.Prune();
    return entry.second->moves.empty();
  });
}

}  // namespace thetis
