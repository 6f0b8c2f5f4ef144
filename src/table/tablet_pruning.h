#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "catalog/snapshot.h"
#include "table/row_condition.h"

namespace thetis {

// The part of a table that a statement names. A list that is empty restricts nothing.
struct TableSubset {
  // Fails with kUnknownPartition or kInvalidArgument if the table lacks one.
  static TableSubset Of(const Table& table, std::span<const std::string> partition_names,
                        std::span<const uint64_t> tablet_ids);

  // Both ascend. The first holds positions in the table's partitions.
  std::vector<uint32_t> partitions;
  std::vector<uint64_t> tablet_ids;
};

// The table as it would be with its temporary partitions as its only ones.
TablePtr WithTemporaryPartitions(const Table& table);

// What is left of a table after pruning, in the table's order.
struct PrunedTable {
  std::vector<uint32_t> partitions;
  std::vector<TabletPlace> tablets;
};

// Leaves out the partitions and buckets in which no row can pass `condition`.
PrunedTable Prune(const Table& table, const RowCondition& condition,
                  const TableSubset& subset = {});

}  // namespace thetis
