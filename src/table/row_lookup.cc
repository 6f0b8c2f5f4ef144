#include "table/row_lookup.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <compare>
#include <memory>
#include <string>
#include <utility>

#include "segment/key_finder.h"
#include "segment/path_filter.h"
#include "segment/stored_column.h"
#include "table/lookup_cache.h"
#include "table/partition_key.h"
#include "table/row_router.h"
#include "table/segment_cache.h"

namespace thetis {
namespace {

const Tablet* FindTablet(const Table& table, const RowBlock& key) {
  const TableSchema& schema = *table.schema;
  std::optional<size_t> partition = 0;
  if (schema.partitioning.kind != Partitioning::Kind::kNone) {
    PartitionKey values;
    for (const uint32_t column : schema.partitioning.columns) {
      values.push_back(BoundOf(key.column(column), 0));
    }
    partition = FindPartitionOf(values, table.partitions);
    if (!partition) return nullptr;
  }
  std::string hash_key;
  for (const uint32_t column : schema.hash_columns) AppendSortKey(key.column(column), 0, hash_key);
  const std::vector<TabletPtr>& tablets = table.partitions[*partition]->tablets;
  return tablets[BucketOf(hash_key, tablets.size())].get();
}

// Reads single values of one stripe.
class StripeProbe {
 public:
  StripeProbe(LookupCache& cache, const SegmentSchema& schema, uint64_t segment_id,
              const SegmentReader& segment, uint32_t stripe)
      : cache_(cache),
        schema_(schema),
        segment_id_(segment_id),
        segment_(segment),
        stripe_(stripe),
        key_pages_(schema.key_count) {}

  // Which of `rows` has the key.
  std::optional<StripeRow> Find(RowList rows, const RowBlock& key) {
    if (rows.empty()) return std::nullopt;
    for (size_t begin = rows.front(), end = begin + rows.size(); begin < end;) {
      const size_t middle = (begin + end) / 2;
      const std::strong_ordering order = Compare(middle, key);
      if (std::is_eq(order)) return middle;
      std::is_lt(order) ? begin = middle + 1 : end = middle;
    }
    return std::nullopt;
  }

  Column Read(StripeRow row, const LookupColumn& wanted) {
    const SegmentColumn& column = schema_.columns[wanted.index];
    Column value(column.type);
    if (column.type.is_variant()) {
      const ScanColumn read{.column_id = column.id, .path = wanted.path, .type = column.type};
      ScanCounters counters;
      segment_.Guarded([&] {
        OpenColumn(segment_, stripe_, column, read, counters)->Read(RowRange(row, row + 1), value);
      });
    } else {
      const CachedPage page = cache_.Get(segment_id_, segment_, stripe_, column, row);
      page.values->AppendTo(row - page.begin, value);
    }
    return value;
  }

 private:
  std::strong_ordering Compare(size_t row, const RowBlock& key) {
    for (size_t column = 0; column < key_pages_.size(); ++column) {
      CachedPage& page = key_pages_[column];
      if (!page.Holds(row)) {
        page = cache_.Get(segment_id_, segment_, stripe_, schema_.columns[column], row);
      }
      const std::strong_ordering order = page.values->Compare(row - page.begin, key.column(column));
      if (std::is_neq(order)) return order;
    }
    return std::strong_ordering::equal;
  }

  LookupCache& cache_;
  const SegmentSchema& schema_;
  uint64_t segment_id_;
  const SegmentReader& segment_;
  uint32_t stripe_;
  absl::InlinedVector<CachedPage, 4> key_pages_;
};

}  // namespace

std::optional<std::vector<Column>> LookUpRow(Storage& storage, const Table& table, RowBlock key,
                                             std::span<const LookupColumn> wanted) {
  const Tablet* tablet = FindTablet(table, key);
  if (tablet == nullptr) return std::nullopt;
  const SegmentSchema& schema = *table.segment_schema;
  const KeyBatch batch(std::move(key), schema.key_count);
  const std::string_view sort_key = batch.sort_keys[0];
  const std::string_view start = sort_key.substr(0, KeyIndex::kMaxKeyBytes);

  for (const auto& [segment, deleted] : tablet->segments) {
    const auto reader = storage.segments().Open(segment);
    const std::span<const KeyIndex> indexes = reader->key_indexes();
    for (auto index = std::ranges::lower_bound(indexes, start, {}, &KeyIndex::last_key);
         index != indexes.end() && index->first_key() <= start; ++index) {
      const auto stripe = static_cast<uint32_t>(index - indexes.begin());
      // The last segment is the only place left, so its filter would seldom save the search.
      if (&segment != &tablet->segments.back().segment &&
          !PathFilterMayContain(reader->key_filter(schema, stripe), batch.hashes[0])) {
        continue;
      }
      StripeProbe probe(storage.lookups(), schema, segment->id, *reader, stripe);
      const std::optional<StripeRow> row = probe.Find(index->Find(sort_key, sort_key), batch.rows);
      if (!row) continue;
      const auto segment_row = static_cast<uint32_t>(reader->stripes()[stripe].first_row + *row);
      if (deleted.contains(segment_row)) break;
      if (segment->tombstones.contains(segment_row)) return std::nullopt;
      std::vector<Column> values;
      values.reserve(wanted.size());
      for (const LookupColumn& column : wanted) values.push_back(probe.Read(*row, column));
      return values;
    }
  }
  return std::nullopt;
}

}  // namespace thetis
