#include "table/partition_key.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <vector>

#include "base/error.h"
#include "types/store.h"
#include "types/text.h"

namespace thetis {

BoundValue BoundOf(const Column& column, size_t row) {
  if (column.IsNull(row)) return {};
  return {.kind = BoundValue::Kind::kValue,
          .value = column.type().is_text() ? Scalar(std::string(column.GetString(row)))
                                           : Scalar(LoadUnscaled(column, row))};
}

BoundValue ParseBound(std::string_view text, const ColumnSchema& column) {
  Column parsed(column.type);
  const Conversion conversion = SetFromText(parsed, parsed.AddRow(), text, Fit::kExact);
  if (conversion != Conversion::kOk) {
    Fail(ErrorCode::kBadValue, "In the bounds for column '{}', {}.", column.name,
         DescribeFailure(conversion, text, column.type));
  }
  return BoundOf(parsed, 0);
}

std::string BoundText(const BoundValue& bound, const Type& type) {
  if (bound.kind == BoundValue::Kind::kNull) return "NULL";
  if (bound.kind == BoundValue::Kind::kMax) return "MAXVALUE";
  if (type.is_text()) return std::get<std::string>(bound.value);
  Column column(type);
  StoreUnscaled(column, column.AddRow(), std::get<Int128>(bound.value));
  std::string text;
  AppendText(column, 0, text);
  return text;
}

std::string ColumnNames(const TableSchema& schema, std::span<const uint32_t> columns) {
  const auto name_of = [&](uint32_t column) { return schema.columns[column].name; };
  return fmt::to_string(fmt::join(std::views::transform(columns, name_of), ", "));
}

std::string DescribeKey(const PartitionKey& key, const TableSchema& schema) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < key.size(); ++i) {
    const Type& type = PartitionColumn(schema, i).type;
    const std::string text = Excerpt(BoundText(key[i], type));
    const bool is_quoted =
        key[i].kind == BoundValue::Kind::kValue && (type.is_text() || type.is_temporal());
    parts.push_back(is_quoted ? fmt::format("'{}'", text) : text);
  }
  return fmt::format("({})", fmt::join(parts, ", "));
}

std::string DescribeRange(const PartitionBounds& bounds, const TableSchema& schema) {
  return fmt::format("[{}, {})", DescribeKey(bounds.low, schema), DescribeKey(bounds.high, schema));
}

size_t FirstRangeEndingAfter(const PartitionKey& key, std::span<const PartitionPtr> partitions) {
  const auto ends_before = [&](const PartitionPtr& other) { return other->bounds->high <= key; };
  return std::ranges::partition_point(partitions, ends_before) - partitions.begin();
}

PartitionPtr FindPartitionWith(const PartitionBounds& bounds,
                               std::span<const PartitionPtr> partitions) {
  const auto found = std::ranges::partition_point(
      partitions, [&](const PartitionPtr& other) { return *other->bounds < bounds; });
  return found != partitions.end() && *(*found)->bounds == bounds ? *found : nullptr;
}

std::optional<size_t> FindPartitionOf(const PartitionKey& key,
                                      std::span<const PartitionPtr> partitions) {
  if (partitions.empty()) return std::nullopt;
  if (partitions.front()->bounds->values.empty()) {
    const size_t position = FirstRangeEndingAfter(key, partitions);
    if (position == partitions.size() || key < partitions[position]->bounds->low) {
      return std::nullopt;
    }
    return position;
  }
  const auto may_hold = [&](const PartitionPtr& other) {
    return other->bounds->values.front() <= key;
  };
  size_t position = std::ranges::partition_point(partitions, may_hold) - partitions.begin();
  while (position-- > 0) {
    if (std::ranges::binary_search(partitions[position]->bounds->values, key)) return position;
  }
  return std::nullopt;
}

}  // namespace thetis
