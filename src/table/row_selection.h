#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "catalog/snapshot.h"
#include "table/staged_write.h"

namespace thetis {

// A row's id, in one version of a table, is that of its tablet's first row plus the stored rows
// before it. That leaves room for so many partitions, and buckets in each.
inline constexpr uint32_t kMaxPartitions = 1 << 16;
inline constexpr uint32_t kMaxBuckets = 1 << 10;
int64_t FirstRowId(TabletPlace tablet);

// Turns row ids, in any order, into each segment's set of rows.
class RowSelection {
 public:
  // The ids count in `partitions`, a table's own or its temporary ones, which outlive it.
  explicit RowSelection(const std::vector<PartitionPtr>& partitions) : partitions_(partitions) {}

  void Add(std::span<const int64_t> row_ids);
  std::vector<StagedWrite::Deletion> Finish();

 private:
  void Flush();

  const std::vector<PartitionPtr>& partitions_;
  std::vector<int64_t> pending_;
  std::map<uint64_t, StagedWrite::Deletion> by_segment_;
};

}  // namespace thetis
