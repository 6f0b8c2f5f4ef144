#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "catalog/snapshot.h"
#include "types/column.h"

// The values that bound partitions: from and to text, and finding the partition that holds them.
namespace thetis {

// The column that part `index` of a PartitionKey is for.
inline const ColumnSchema& PartitionColumn(const TableSchema& schema, size_t index) {
  return schema.columns[schema.partitioning.columns[index]];
}

BoundValue BoundOf(const Column& column, size_t row);
// Fails with kBadValue unless `text` is exactly a value of the column.
BoundValue ParseBound(std::string_view text, const ColumnSchema& column);
// As a query prints the value, or NULL or MAXVALUE.
std::string BoundText(const BoundValue& bound, const Type& type);

// With commas between.
std::string ColumnNames(const TableSchema& schema, std::span<const uint32_t> columns);
// For messages: ('2026-03-01', 7).
std::string DescribeKey(const PartitionKey& key, const TableSchema& schema);
// For messages: [(1), (5)).
std::string DescribeRange(const PartitionBounds& bounds, const TableSchema& schema);

// The position of the partition that holds `key`, among some in the order of their bounds. Takes
// logarithmic time, except for a key that is in no LIST or in one that interleaves with others.
std::optional<size_t> FindPartitionOf(const PartitionKey& key,
                                      std::span<const PartitionPtr> partitions);

// The one with exactly these bounds, among partitions in order. Null if there is none.
PartitionPtr FindPartitionWith(const PartitionBounds& bounds,
                               std::span<const PartitionPtr> partitions);

// The position of the first of some RANGE partitions, in order, that ends after `key`.
size_t FirstRangeEndingAfter(const PartitionKey& key, std::span<const PartitionPtr> partitions);

}  // namespace thetis
