#include "table/row_router.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <optional>
#include <utility>

#include "base/hash.h"
#include "segment/sort_key.h"
#include "table/auto_partitions.h"
#include "table/met_partitions.h"
#include "table/partition_key.h"
#include "table/partition_layout.h"
#include "table/row_error.h"
#include "table/storage.h"

namespace thetis {
namespace {

// Rows are routed in waves. The pool looks up each slice of a wave among the partitions that the
// write has met. Then one thread hands the rows out, and finds the partitions of any that remain.
constexpr size_t kSliceRows = size_t{1} << 13;
constexpr size_t kWaveRows = size_t{1} << 18;

constexpr uint32_t kUnmet = UINT32_MAX;

// Gives rows the numbers of their tablets among the met partitions. Each thread has its own.
class TabletFinder {
 public:
  TabletFinder(const TableSchema& schema, const MetPartitions& met,
               std::span<const RowBlock> blocks, uint64_t random)
      : schema_(schema), cursor_(met), blocks_(blocks), random_(random) {}

  // Or kUnmet.
  uint32_t Find(RowRef row) {
    const std::optional<MetPartitions::Tablets> tablets =
        cursor_.Find(SortKey(row, schema_.partitioning.columns));
    if (!tablets) return kUnmet;
    if (tablets->count == 1) return tablets->first;
    if (schema_.hash_columns.empty()) return tablets->first + (random_ % tablets->count);
    return tablets->first + BucketOf(SortKey(row, schema_.hash_columns), tablets->count);
  }

 private:
  std::string_view SortKey(RowRef row, std::span<const uint32_t> columns) {
    key_.clear();
    for (const uint32_t column : columns) {
      AppendSortKey(blocks_[row.block].column(column), row.row, key_);
    }
    return key_;
  }

  const TableSchema& schema_;
  MetPartitions::Cursor cursor_;
  std::span<const RowBlock> blocks_;
  uint64_t random_;
  std::string key_;
};

bool Has(std::span<const PartitionPtr> partitions, const Partition& partition) {
  const PartitionPtr found = FindPartitionWith(*partition.bounds, partitions);
  return found && found->id == partition.id;
}

// Whether an AUTO partition's name and bounds are still free.
bool HasRoomFor(const Table& table, const Partition& made) {
  bool name_is_taken = false;
  table.ForEachPartition([&](const Partition& other) { name_is_taken |= other.name == made.name; });
  if (name_is_taken) return false;
  const PartitionBounds& bounds = *made.bounds;
  if (!bounds.values.empty()) return !FindPartitionOf(bounds.values.front(), table.partitions);
  const size_t next = FirstRangeEndingAfter(bounds.low, table.partitions);
  return next == table.partitions.size() || bounds.high <= table.partitions[next]->bounds->low;
}

}  // namespace

struct RowRouter::State {
  // Finds or makes the partition of a row that is in none of those met so far.
  void Meet(const RowBlock& block, size_t row, uint64_t row_number) {
    const Partitioning& partitioning = table->schema->partitioning;
    PartitionKey key;
    key.reserve(partitioning.columns.size());
    for (const uint32_t column : partitioning.columns) {
      key.push_back(BoundOf(block.column(column), row));
    }
    const std::vector<PartitionPtr>& allowed = named ? *named : table->partitions;
    if (const std::optional<size_t> position = FindPartitionOf(key, allowed)) {
      met.Add(allowed[*position], key);
    } else if (partitioning.is_auto && !named) {
      if (!maker) maker.emplace(storage.pending_partitions(), *table);
      met.Add(maker->MakeFor(key), key);
    } else {
      FailForRow(key, row_number);
    }
  }

  [[noreturn]] void FailForRow(const PartitionKey& key, uint64_t row_number) const {
    const TableSchema& schema = *table->schema;
    throw RowError(
        ErrorCode::kNoPartitionForRow, row_number, "",
        fmt::format(
            "table '{}' has no partition for ({}) = {}{}", table->name,
            ColumnNames(schema, schema.partitioning.columns), DescribeKey(key, schema),
            named
                ? " among those that the write names. Name its partition too, or leave the row out"
                : ". Add one with ALTER TABLE ... ADD PARTITION, or correct the row"));
  }

  Storage& storage;
  TablePtr table;
  // Unless the write may go to all that are not temporary.
  std::optional<std::vector<PartitionPtr>> named;
  MetPartitions met;
  std::optional<AutoPartitionMaker> maker;
};

uint32_t BucketOf(std::string_view hash_key, size_t bucket_count) {
  return Hash(hash_key) % bucket_count;
}

RowRouter::RowRouter(Storage& storage, TablePtr table, const WriteOptions& options)
    : state_(std::make_unique<State>(storage, std::move(table))) {
  const Table& target = *state_->table;
  if (!options.partitions.empty()) state_->named = AllowedPartitions(target, options);
  if (target.schema->partitioning.kind == Partitioning::Kind::kNone) {
    state_->met.Add(target.partitions.front(), {});
  }
}

RowRouter::~RowRouter() = default;

std::vector<RowRouter::Destination> RowRouter::Route(std::span<const RowBlock> blocks,
                                                     std::span<const RowRef> rows,
                                                     uint64_t rows_before) {
  // With random buckets a flush goes to one of each partition, which keeps its segment large.
  static std::atomic<uint64_t> flush_count;
  const uint64_t random = Hash({}, flush_count++);
  const TableSchema& schema = *state_->table->schema;
  const MetPartitions& met = state_->met;

  TabletFinder finder(schema, met, blocks, random);
  std::vector<Buffer<RowRef>> tablet_rows(met.tablet_count());
  Buffer<uint32_t> tablets;
  for (size_t begin = 0; begin < rows.size(); begin += kWaveRows) {
    const auto wave = rows.subspan(begin, std::min(kWaveRows, rows.size() - begin));
    tablets.assign(wave.size(), kUnmet);
    if (const size_t slice_count = wave.size() / kSliceRows; slice_count > 1) {
      state_->storage.pool().ParallelFor(slice_count, [&](size_t slice) {
        TabletFinder own(schema, met, blocks, random);
        for (size_t i = slice * kSliceRows; i < (slice + 1) * kSliceRows; ++i) {
          tablets[i] = own.Find(wave[i]);
        }
      });
    }
    for (size_t i = 0; i < wave.size(); ++i) {
      const RowRef row = wave[i];
      uint32_t tablet = tablets[i] != kUnmet ? tablets[i] : finder.Find(row);
      if (tablet == kUnmet) {
        state_->Meet(blocks[row.block], row.row, rows_before + begin + i + 1);
        tablet_rows.resize(met.tablet_count());
        tablet = finder.Find(row);
      }
      tablet_rows[tablet].push_back(row);
    }
  }

  std::vector<Destination> destinations;
  auto next = tablet_rows.begin();
  for (const PartitionPtr& partition : met.partitions()) {
    for (uint32_t bucket = 0; bucket < partition->tablets.size(); ++bucket, ++next) {
      if (!next->empty()) destinations.emplace_back(partition, bucket, std::move(*next));
    }
  }
  return destinations;
}

std::vector<PartitionPtr> AllowedPartitions(const Table& table, const WriteOptions& options) {
  if (options.partitions.empty()) return table.partitions;
  std::vector<PartitionPtr> partitions =
      GetPartitions(table, options.partitions, options.partitions_are_temporary);
  std::ranges::sort(partitions, {}, [](const PartitionPtr& partition) -> const PartitionBounds& {
    return *partition->bounds;
  });
  return partitions;
}

PartitionPtr FindCounterpart(const Table& table, const Table& routed_in, const Partition& routed) {
  const bool was_temporary = Has(routed_in.temporary_partitions, routed);
  PartitionPtr regular = FindPartitionWith(*routed.bounds, table.partitions);
  if (regular && regular->id == routed.id) return regular;
  PartitionPtr successor =
      was_temporary ? FindPartitionWith(*routed.bounds, table.temporary_partitions) : regular;
  if (successor && successor->tablets.size() == routed.tablets.size()) return successor;
  if (!was_temporary && !Has(routed_in.partitions, routed) && HasRoomFor(table, routed)) {
    CheckPartitionLimits(table.name,
                         table.partitions.size() + table.temporary_partitions.size() + 1, 0);
    return nullptr;
  }
  Fail(ErrorCode::kConflict,
       "Partition '{}' of table '{}' was dropped or changed during the write. Try it again.",
       routed.name, table.name);
}

}  // namespace thetis
