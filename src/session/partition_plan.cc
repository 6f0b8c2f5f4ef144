#include "session/partition_plan.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "base/error.h"
#include "session/partition_policy.h"
#include "table/partition_key.h"
#include "table/period.h"

namespace thetis {
namespace {

PartitionKey KeyAt(absl::CivilSecond time, const Table& table) {
  return {BoundAt(time, PartitionColumn(*table.schema, 0).type)};
}

std::span<const PartitionPtr> EndedBy(absl::CivilSecond time, const Table& table) {
  return {table.partitions.data(), FirstRangeEndingAfter(KeyAt(time, table), table.partitions)};
}

bool IsReserved(const PartitionBounds& bounds, const DynamicRule& rule, const Table& table) {
  return std::ranges::any_of(rule.reserved, [&](const DynamicRule::Span& span) {
    return bounds.low <= KeyAt(span.last, table) && KeyAt(span.first, table) < bounds.high;
  });
}

// Whether every row within the bounds has a partition.
bool IsCovered(const PartitionBounds& bounds, const Table& table) {
  const PartitionKey* reached = &bounds.low;
  for (size_t next = FirstRangeEndingAfter(bounds.low, table.partitions); *reached < bounds.high;
       ++next) {
    if (next == table.partitions.size() || *reached < table.partitions[next]->bounds->low) {
      return false;
    }
    reached = &table.partitions[next]->bounds->high;
  }
  return true;
}

// Takes the missing partitions that do not fit the table out of the plan.
void DropMisfits(const Table& table, PartitionPlan& plan) {
  PartitionLayout layout(table);
  for (const PartitionPtr& partition : plan.expired) layout.Remove(*partition, false);
  for (PartitionSpec& partition : std::exchange(plan.missing, {})) {
    try {
      layout.Add(partition, false);
      plan.missing.push_back(std::move(partition));
    } catch (const Error& error) {
      if (plan.obstacle.empty()) plan.obstacle = error.what();
    }
  }
}

PartitionPlan PlanDynamic(const DynamicRule& rule, const Table& table,
                          std::chrono::sys_seconds now) {
  const absl::CivilSecond present = StartOfPeriod(rule.LocalTime(now), rule.period, rule.first_day);
  const auto start_of = [&](int64_t number) { return AddPeriods(present, rule.period, number); };
  PartitionPlan plan;
  if (rule.first_kept) {
    for (const PartitionPtr& partition : EndedBy(start_of(*rule.first_kept), table)) {
      if (!IsReserved(*partition->bounds, rule, table)) plan.expired.push_back(partition);
    }
  }
  const uint32_t bucket_count = rule.bucket_count.value_or(BucketsForNewPartition(table));
  for (int32_t number = rule.first_made; number <= rule.last_made; ++number) {
    PartitionBounds bounds{.low = KeyAt(start_of(number), table),
                           .high = KeyAt(start_of(number + 1), table)};
    if (IsCovered(bounds, table)) continue;
    plan.missing.push_back(
        {.name = rule.prefix + PeriodLabel(start_of(number), rule.period, absl::Weekday::sunday),
         .bounds = std::move(bounds),
         .bucket_count = bucket_count});
  }
  if (!plan.missing.empty()) DropMisfits(table, plan);
  return plan;
}

PartitionPlan PlanForStatement(const Table& table, std::vector<std::string>& warnings) {
  ReadPartitionPolicy(*table.schema, warnings);
  PartitionPlan plan = PlanPartitions(table, NowInSeconds());
  if (!plan.obstacle.empty()) {
    warnings.push_back("A dynamic partition was not made. " + plan.obstacle);
  }
  return plan;
}

}  // namespace

PartitionPlan PlanPartitions(const Table& table, std::chrono::sys_seconds now) {
  const PartitionPolicy policy = PartitionPolicyOf(*table.schema);
  if (policy.is_dynamic()) return PlanDynamic(*policy.dynamic, table, now);
  if (!policy.retention_count) return {};
  const auto past = EndedBy(absl::CivilSecond(1970) + now.time_since_epoch().count(), table);
  const size_t kept = std::min<size_t>(past.size(), *policy.retention_count);
  return {.expired = {past.begin(), past.end() - kept}};
}

void AddToChange(PartitionPlan plan, uint64_t table_id, Catalog& catalog, CatalogChange& change) {
  for (const PartitionPtr& partition : plan.expired) {
    change.DropPartition(table_id, partition->id, /*force=*/false);
  }
  for (PartitionSpec& spec : plan.missing) {
    change.AddPartition(table_id, *MakePartition(std::move(spec), catalog), /*is_temporary=*/false);
  }
}

void ApplyPartitionPolicy(Table& table, Catalog& catalog, std::vector<std::string>& warnings) {
  PartitionPlan plan = PlanForStatement(table, warnings);
  std::erase_if(table.partitions, [&](const PartitionPtr& partition) {
    return FindPartitionWith(*partition->bounds, plan.expired) != nullptr;
  });
  for (PartitionSpec& spec : plan.missing) {
    InsertInOrder(MakePartition(std::move(spec), catalog), table.partitions);
  }
}

void ApplyPartitionPolicy(const Table& table, Catalog& catalog, CatalogChange& change,
                          std::vector<std::string>& warnings) {
  AddToChange(PlanForStatement(table, warnings), table.id, catalog, change);
}

}  // namespace thetis
