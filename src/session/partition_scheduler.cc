#include "session/partition_scheduler.h"

#include <spdlog/spdlog.h>

#include <utility>

#include "session/partition_plan.h"
#include "session/partition_policy.h"
#include "table/storage.h"
#include "table/table_lock.h"

namespace thetis {

PartitionScheduler::PartitionScheduler(Storage& storage)
    : storage_(storage),
      task_("Scheduling partitions", std::chrono::minutes(1), [this] { Run(NowInSeconds()); }) {
  Run(NowInSeconds());
}

void PartitionScheduler::Run(std::chrono::sys_seconds now) {
  const SnapshotPtr snapshot = storage_.catalog().snapshot();
  std::map<uint64_t, Status> statuses;
  for (const auto& [database_name, database] : snapshot->databases) {
    for (const auto& [name, table] : database->tables) {
      Status status{.checked = now, .changed = StatusOf(table->id).changed};
      try {
        if (!PartitionPolicyOf(*table->schema).is_active()) continue;
        if (Update(*table, now)) status.changed = now;
      } catch (const Error& error) {
        spdlog::warn("Cannot update the partitions of {}.{}: {}", database_name, name,
                     error.what());
        status.failure = error.what();
      }
      statuses.emplace(table->id, std::move(status));
    }
  }
  const std::scoped_lock lock(mutex_);
  statuses_ = std::move(statuses);
}

bool PartitionScheduler::Update(const Table& table, std::chrono::sys_seconds now) {
  // Usually there is nothing to do, and then no write has to wait.
  if (PlanPartitions(table, now).empty()) return false;
  const TableLock lock(storage_, table.id);
  PartitionPlan plan = PlanPartitions(*lock.table(), now);
  if (plan.empty()) return false;
  const size_t added = plan.missing.size();
  const size_t dropped = plan.expired.size();
  CatalogChange change;
  AddToChange(std::move(plan), table.id, storage_.catalog(), change);
  storage_.catalog().Commit(std::move(change));
  spdlog::info("Table {}: added {} partitions and moved {} to the recycle bin.", table.name, added,
               dropped);
  return true;
}

PartitionScheduler::Status PartitionScheduler::StatusOf(uint64_t table_id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = statuses_.find(table_id);
  return found == statuses_.end() ? Status{} : found->second;
}

}  // namespace thetis
