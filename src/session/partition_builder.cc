#include "session/partition_builder.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "session/key_builder.h"
#include "session/properties.h"
#include "session/schema_builder.h"
#include "session/table_properties.h"
#include "table/partition_key.h"
#include "table/period.h"

namespace thetis {
namespace {

constexpr size_t kMaxPartitionColumns = 32;

void CheckPartitionColumn(const ast::PartitionBy& by, const TableSchema& schema, size_t index) {
  const ColumnSchema& column = schema.columns[index];
  const Type& type = column.type;
  const bool has_ranges = type.is_integer() || type.is_temporal();
  const bool has_lists = has_ranges || type.id == TypeId::kBoolean || type.id == TypeId::kChar ||
                         type.id == TypeId::kVarchar;
  if (!(by.is_range ? has_ranges : has_lists)) {
    Fail(ErrorCode::kInvalidArgument,
         "Column '{}' cannot be in PARTITION BY {}, because its type is {}. Use an integer, {}DATE "
         "or DATETIME.",
         column.name, by.is_range ? "RANGE" : "LIST", type.ToString(),
         by.is_range ? "" : "BOOLEAN, CHAR, VARCHAR, ");
  }
  if (schema.has_one_row_per_key() && index >= schema.key_count) {
    Fail(ErrorCode::kInvalidArgument,
         "Partition column '{}' must be a key column, so that all rows of a key meet. Add it to "
         "the key.",
         column.name);
  }
}

void CheckTruncation(const ast::PartitionBy& by, const ColumnSchema& column) {
  const std::optional<Period> period = FindPeriod(*by.truncation_unit);
  if (!by.is_range) {
    Fail(ErrorCode::kInvalidArgument, "LIST takes plain columns. Use RANGE with date_trunc.");
  }
  if (!period) {
    Fail(ErrorCode::kInvalidArgument,
         "The unit of date_trunc must be year, quarter, month, week, day, hour, minute or second, "
         "not '{}'.",
         Excerpt(*by.truncation_unit));
  }
  if (!column.type.is_temporal() || column.nullable) {
    Fail(ErrorCode::kInvalidArgument,
         "For AUTO RANGE partitions, column '{}' must be a DATE or DATETIME that is NOT NULL.",
         column.name);
  }
  CheckPeriodFits(*period, column);
}

// A range's bound may leave out its last columns, which are then the lowest.
PartitionKey BuildKey(const ast::PartitionTuple& tuple, const TableSchema& schema) {
  const std::vector<uint32_t>& columns = schema.partitioning.columns;
  const bool is_list = schema.partitioning.kind == Partitioning::Kind::kList;
  if (tuple.size() > columns.size() || (is_list && tuple.size() < columns.size())) {
    Fail(ErrorCode::kInvalidArgument, "A bound has {} values, but the partition columns are ({}).",
         tuple.size(), ColumnNames(schema, columns));
  }
  PartitionKey key(columns.size());
  for (size_t i = 0; i < tuple.size(); ++i) {
    if (tuple[i].kind == ast::PartitionValue::Kind::kText) {
      key[i] = ParseBound(tuple[i].text, schema.columns[columns[i]]);
    } else if (tuple[i].kind == ast::PartitionValue::Kind::kMax) {
      if (is_list) Fail(ErrorCode::kInvalidArgument, "A list cannot hold MAXVALUE.");
      // No row tells apart bounds that differ only after it.
      std::fill(key.begin() + i, key.end(), BoundValue{.kind = BoundValue::Kind::kMax});
      break;
    }
  }
  return key;
}

void CheckNotEmpty(const PartitionBounds& bounds, const TableSchema& schema) {
  if (bounds.low >= bounds.high) {
    Fail(ErrorCode::kInvalidArgument, "The range {} is empty. Its start must be less than its end.",
         DescribeRange(bounds, schema));
  }
}

std::vector<PartitionKey> BuildList(std::span<const ast::PartitionTuple> tuples,
                                    const TableSchema& schema) {
  std::vector<PartitionKey> values;
  values.reserve(tuples.size());
  for (const ast::PartitionTuple& tuple : tuples) values.push_back(BuildKey(tuple, schema));
  std::ranges::sort(values);
  if (const auto twice = std::ranges::adjacent_find(values); twice != values.end()) {
    Fail(ErrorCode::kInvalidArgument, "{} is listed twice.", DescribeKey(*twice, schema));
  }
  return values;
}

PartitionSpec BuildSingle(const ast::SinglePartition& definition, uint32_t bucket_count,
                          const PartitionBuilder& builder) try {
  const TableSchema& schema = builder.schema;
  const bool is_list = schema.partitioning.kind == Partitioning::Kind::kList;
  if (is_list == definition.values.empty()) {
    Fail(ErrorCode::kInvalidArgument, "The table is partitioned by {}. Write VALUES {}.",
         is_list ? "LIST" : "RANGE", is_list ? "IN (...)" : "LESS THAN (end) or [(start), (end))");
  }
  for (const auto& [key, value] : CollectProperties(definition.properties)) {
    if (!CheckReplicationProperty(key, value, builder.warnings)) {
      Fail(ErrorCode::kUnsupported, "Property '{}' is not supported. Remove it.", Excerpt(key));
    }
  }
  PartitionSpec partition{
      .name = definition.name,
      .bucket_count = CheckBucketCount(definition.bucket_count.value_or(bucket_count))};
  PartitionBounds& bounds = partition.bounds;
  if (is_list) {
    bounds.values = BuildList(definition.values, schema);
    return partition;
  }
  bounds.high = BuildKey(definition.high, schema);
  bounds.low = definition.low.empty()
                   ? builder.layout.LowBoundBelow(bounds.high, builder.is_temporary)
                   : BuildKey(definition.low, schema);
  CheckNotEmpty(bounds, schema);
  return partition;
} catch (const Error& error) {
  Fail(error.code(), "Partition '{}': {}", definition.name, error.what());
}

// Cuts the range of a FROM ... TO into partitions, one at a time.
class SeriesCutter {
 public:
  SeriesCutter(const ast::PartitionSeries& series, const TableSchema& schema)
      : column_(PartitionColumn(schema, 0)), step_(series.step), period_(FindPeriod(series.unit)) {
    if (schema.partitioning.kind != Partitioning::Kind::kRange ||
        schema.partitioning.columns.size() != 1) {
      Fail(ErrorCode::kInvalidArgument,
           "FROM ... TO needs PARTITION BY RANGE on one column. Define each partition by itself.");
    }
    if (column_.type.is_temporal() ? !period_ : !series.unit.empty()) {
      Fail(ErrorCode::kInvalidArgument, "Column '{}' is of type {}, so its INTERVAL must have {}.",
           column_.name, column_.type.ToString(),
           column_.type.is_temporal() ? "a unit: HOUR, DAY, WEEK, MONTH or YEAR" : "no unit");
    }
    if (period_) CheckPeriodFits(*period_, column_);
    const PartitionBounds all{.low = BuildKey(series.low, schema),
                              .high = BuildKey(series.high, schema)};
    next_ = all.low.front();
    end_ = all.high.front();
    if (next_.kind != BoundValue::Kind::kValue || end_.kind != BoundValue::Kind::kValue) {
      Fail(ErrorCode::kInvalidArgument, "FROM and TO take values, not NULL or MAXVALUE.");
    }
    CheckNotEmpty(all, schema);
  }

  bool done() const { return next_ == end_; }

  PartitionSpec Next() {
    const BoundValue low = next_;
    std::string label = period_ ? AdvanceTime() : AdvanceNumber();
    return {.name = "p_" + label, .bounds = {.low = {low}, .high = {next_}}};
  }

 private:
  // Both return the end of the name of the partition that they step over.
  std::string AdvanceNumber() {
    const Int128 low = std::get<Int128>(next_.value);
    const Int128 end = std::get<Int128>(end_.value);
    const bool is_last = static_cast<UInt128>(end) - static_cast<UInt128>(low) <= step_;
    const Int128 high = is_last ? end : low + step_;
    next_.value = high;
    return fmt::format("{}_{}", low, high);
  }

  // As in Doris, weeks and longer periods end where the calendar's do.
  std::string AdvanceTime() {
    // Past the last date in any unit, yet safe to multiply.
    constexpr uint64_t kMaxStep = uint64_t{1} << 39;
    const absl::CivilSecond start = TimeOf(next_, column_.type);
    const absl::CivilSecond base = *period_ > Period::kDay ? StartOfPeriod(start, *period_) : start;
    const absl::CivilSecond end = AddPeriods(base, *period_, std::min(step_, kMaxStep));
    next_ = std::min(BoundAt(end, column_.type), end_);
    return PeriodLabel(start, *period_, absl::Weekday::monday);
  }

  const ColumnSchema& column_;
  uint64_t step_;
  std::optional<Period> period_;
  BoundValue next_;
  BoundValue end_;
};

}  // namespace

Partitioning BuildPartitioning(const ast::PartitionBy& by, const TableSchema& schema) {
  if (by.columns.size() > kMaxPartitionColumns) {
    Fail(ErrorCode::kLimitExceeded, "PARTITION BY takes at most {} columns.", kMaxPartitionColumns);
  }
  Partitioning partitioning{
      .kind = by.is_range ? Partitioning::Kind::kRange : Partitioning::Kind::kList,
      .is_auto = by.is_auto || by.truncation_unit.has_value(),
      .auto_unit = absl::AsciiStrToLower(by.truncation_unit.value_or(""))};
  for (const std::string& name : by.columns) {
    const size_t index = FindColumnIn("PARTITION BY", schema, name);
    if (std::ranges::contains(partitioning.columns, index)) {
      Fail(ErrorCode::kInvalidArgument, "Column '{}' is named twice in PARTITION BY.", name);
    }
    CheckPartitionColumn(by, schema, index);
    partitioning.columns.push_back(index);
  }
  if (by.truncation_unit) {
    CheckTruncation(by, schema.columns[partitioning.columns.front()]);
  } else if (by.is_auto && by.is_range) {
    Fail(ErrorCode::kInvalidArgument,
         "AUTO RANGE needs the width of a partition. Write RANGE (date_trunc(column, 'day')).");
  }
  return partitioning;
}

std::vector<PartitionSpec> PartitionBuilder::Build(const ast::PartitionDefinition& definition,
                                                   uint32_t bucket_count) const {
  std::vector<PartitionSpec> partitions;
  if (const auto* single = std::get_if<ast::SinglePartition>(&definition)) {
    if (single->if_not_exists && layout.Has(single->name)) return partitions;
    partitions.push_back(BuildSingle(*single, bucket_count, *this));
    layout.Add(partitions.back(), is_temporary);
    return partitions;
  }
  for (SeriesCutter cutter(std::get<ast::PartitionSeries>(definition), schema); !cutter.done();) {
    partitions.push_back(cutter.Next());
    partitions.back().bucket_count = bucket_count;
    layout.Add(partitions.back(), is_temporary);
  }
  return partitions;
}

void AddDefinedPartitions(const ast::PartitionBy& by, Catalog& catalog, Table& table,
                          std::vector<std::string>& warnings) {
  PartitionLayout layout(table);
  const PartitionBuilder builder{.schema = *table.schema, .layout = layout, .warnings = warnings};
  std::vector<PartitionSpec> specs;
  for (const ast::PartitionDefinition& definition : by.partitions) {
    std::ranges::move(builder.Build(definition, table.schema->bucket_count),
                      std::back_inserter(specs));
  }
  std::ranges::sort(specs, {}, &PartitionSpec::bounds);
  for (PartitionSpec& spec : specs)
    table.partitions.push_back(MakePartition(std::move(spec), catalog));
}

}  // namespace thetis
