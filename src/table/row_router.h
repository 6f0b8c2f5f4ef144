#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "catalog/catalog.h"
#include "segment/row_block.h"
#include "table/write_options.h"

namespace thetis {

class Storage;

// The bucket of a row whose hash columns have this sort key. Stored data depends on it.
uint32_t BucketOf(std::string_view hash_key, size_t bucket_count);

// Finds the tablets of one write's rows. For one thread.
class RowRouter {
 public:
  struct Destination {
    // One of the table's, or a new one that the write's commit adds (AUTO).
    PartitionPtr partition;
    uint32_t bucket = 0;
    Buffer<RowRef> rows;
  };

  // Fails with kUnknownPartition.
  RowRouter(Storage& storage, TablePtr table, const WriteOptions& options);
  ~RowRouter();

  // Shares out `rows`, keeping their order. They follow `rows_before` others of the write, which
  // tells the number of one that fails with kNoPartitionForRow.
  std::vector<Destination> Route(std::span<const RowBlock> blocks, std::span<const RowRef> rows,
                                 uint64_t rows_before);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// The partitions that `options` let a write go to, in the order of their bounds. Fails with
// kUnknownPartition.
std::vector<PartitionPtr> AllowedPartitions(const Table& table, const WriteOptions& options);

// The partition of `table` that takes rows which were routed to `routed` in the earlier version
// `routed_in`: the same one, or one that has taken its place with the same bounds and as many
// buckets. Null if `routed` is a new one that may be added. Otherwise fails with kConflict.
PartitionPtr FindCounterpart(const Table& table, const Table& routed_in, const Partition& routed);

}  // namespace thetis
