#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "table/partition_layout.h"

namespace thetis {

// What a table's PartitionPolicy asks for at one moment.
struct PartitionPlan {
  bool empty() const { return expired.empty() && missing.empty(); }

  // Both in the order of their bounds.
  std::vector<PartitionPtr> expired;
  std::vector<PartitionSpec> missing;
  // Why the first partition that is due but cannot be made is not among `missing`. Often empty.
  std::string obstacle;
};

inline std::chrono::sys_seconds NowInSeconds() {
  return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
}

PartitionPlan PlanPartitions(const Table& table, std::chrono::sys_seconds now);

// Adds the edits that carry out a plan. What has expired goes to the recycle bin.
void AddToChange(PartitionPlan plan, uint64_t table_id, Catalog& catalog, CatalogChange& change);

// For the statement that gives a table its properties: these check them, carry out their plan for
// now, and warn of an obstacle. The first is for a table that is not yet in the catalog.
void ApplyPartitionPolicy(Table& table, Catalog& catalog, std::vector<std::string>& warnings);
void ApplyPartitionPolicy(const Table& table, Catalog& catalog, CatalogChange& change,
                          std::vector<std::string>& warnings);

}  // namespace thetis
