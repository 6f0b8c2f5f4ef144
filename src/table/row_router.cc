#include "table/row_router.h"

#include <atomic>
#include <utility>

#include "base/hash.h"
#include "segment/sort_key.h"

namespace thetis {

uint32_t BucketOf(std::string_view hash_key, size_t bucket_count) {
  return Hash(hash_key) % bucket_count;
}

RowRouter::RowRouter(Catalog& /*catalog*/, TablePtr table, const WriteOptions& /*options*/)
    : table_(std::move(table)) {}

std::vector<RowRouter::Destination> RowRouter::Route(std::span<const RowBlock> blocks,
                                                     std::span<const RowRef> rows,
                                                     uint64_t /*rows_before*/) {
  const TableSchema& schema = *table_->schema;
  const PartitionPtr& partition = table_->partitions.front();
  const size_t bucket_count = partition->tablets.size();
  std::vector<SortKeys> hash_keys;
  if (!schema.hash_columns.empty() && bucket_count > 1) {
    for (const RowBlock& block : blocks) hash_keys.emplace_back(block, schema.hash_columns);
  }
  // With random buckets a flush goes to one, which keeps its segment large.
  static std::atomic<uint64_t> flush_count;
  const uint32_t random_bucket = Hash({}, flush_count++) % bucket_count;

  std::vector<Buffer<RowRef>> buckets(bucket_count);
  for (const RowRef row : rows) {
    buckets[hash_keys.empty() ? random_bucket
                              : BucketOf(hash_keys[row.block][row.row], bucket_count)]
        .push_back(row);
  }
  std::vector<Destination> destinations;
  for (uint32_t bucket = 0; bucket < bucket_count; ++bucket) {
    if (!buckets[bucket].empty())
      destinations.emplace_back(partition, bucket, std::move(buckets[bucket]));
  }
  return destinations;
}

std::vector<PartitionPtr> AllowedPartitions(const Table& table, const WriteOptions& /*options*/) {
  return table.partitions;
}

PartitionPtr FindCounterpart(const Table& table, const Partition& routed) {
  const PartitionPtr& partition = table.partitions.front();
  if (partition->tablets.size() != routed.tablets.size()) {
    Fail(ErrorCode::kConflict, "The buckets of table '{}' changed during the write. Try it again.",
         table.name);
  }
  return partition;
}

}  // namespace thetis
