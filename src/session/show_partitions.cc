#include "session/show_partitions.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

#include "catalog/catalog.h"
#include "session/partition_plan.h"
#include "session/partition_policy.h"
#include "session/partition_scheduler.h"
#include "session/report.h"
#include "table/compaction_policy.h"
#include "table/partition_key.h"
#include "table/partition_layout.h"

namespace thetis {
namespace {

using Cell = ReportCell;

constexpr const char* kOneReplica = "tag.location.default: 1";
constexpr const char* kNotAvailable = "N/A";

Cell Time(std::optional<std::chrono::sys_seconds> time) {
  return time ? Cell::Time(time->time_since_epoch().count()) : Cell{kNotAvailable};
}

uint64_t Sum(const Partition& partition, uint64_t (Tablet::*measure)() const) {
  uint64_t sum = 0;
  for (const TabletPtr& tablet : partition.tablets) sum += std::invoke(measure, tablet);
  return sum;
}

std::string DorisTypeName(const Type& type) {
  const std::string name = absl::AsciiStrToUpper(type.ToString());
  return name.substr(0, name.find('(')) + (type.is_temporal() ? "V2" : "");
}

// Of an integer, a DATE or a DATETIME.
BoundValue LowestValue(const Type& type) {
  if (type.is_temporal()) return BoundAt(absl::CivilSecond(0), type);
  const size_t sign_bit = (8 * WidthOf(type.physical())) - 1;
  return {.kind = BoundValue::Kind::kValue, .value = Int128{-1} << sign_bit};
}

// Tools parse this form.
std::string PrintKey(const PartitionKey& key, const TableSchema& schema) {
  const bool is_range = schema.partitioning.kind == Partitioning::Kind::kRange;
  std::vector<std::string> types;
  std::vector<std::string> values;
  for (size_t i = 0; i < key.size(); ++i) {
    const Type& type = PartitionColumn(schema, i).type;
    const bool is_lowest = is_range && key[i].kind == BoundValue::Kind::kNull;
    types.push_back(DorisTypeName(type));
    values.push_back(BoundText(is_lowest ? LowestValue(type) : key[i], type));
  }
  return fmt::format("types: [{}]; keys: [{}]; ", fmt::join(types, ", "), fmt::join(values, ", "));
}

std::string PrintBounds(const PartitionBounds& bounds, const TableSchema& schema) {
  if (!bounds.high.empty()) {
    return fmt::format("[{}..{})", PrintKey(bounds.low, schema), PrintKey(bounds.high, schema));
  }
  if (bounds.values.empty()) return "";
  const auto append = [&](std::string* out, const PartitionKey& key) {
    *out += PrintKey(key, schema);
  };
  return fmt::format("[{}]", absl::StrJoin(bounds.values, ", ", append));
}

void SendTablet(const std::string& database_name, uint64_t database_id, const Table& table,
                const Partition& partition, size_t bucket, ResultSink& sink) {
  const std::vector<ReportColumn> columns = {
      {"DbName", Cell{database_name}},
      {"TableName", Cell{table.name}},
      {"PartitionName", Cell{partition.name}},
      {"IndexName", Cell{table.name}},
      {"DbId", Cell::Number(database_id)},
      {"TableId", Cell::Number(table.id)},
      {"PartitionId", Cell::Number(partition.id)},
      {"IndexId", Cell::Number(table.id)},
      {"IsSync", Cell{"true"}},
      {"Order", Cell::Number(bucket)},
      {"QueryHits"},
      {"DetailCmd"},
      {"CompactionScore", Cell::Number(CompactionScore(*partition.tablets[bucket]))}};
  SendReport(columns, 1, {}, sink);
}

// The first day of a week or a month.
std::string PrintStartOf(const DynamicRule& rule) {
  constexpr std::array kWeekdays = {"MONDAY", "TUESDAY",  "WEDNESDAY", "THURSDAY",
                                    "FRIDAY", "SATURDAY", "SUNDAY"};
  constexpr std::array kSuffixes = {"th", "st", "nd", "rd"};
  if (rule.period == Period::kWeek) return kWeekdays[rule.first_day - 1];
  if (rule.period != Period::kMonth) return kNotAvailable;
  const size_t place = rule.first_day % 20;
  return fmt::format("{}{}", rule.first_day, kSuffixes[place < kSuffixes.size() ? place : 0]);
}

struct DynamicTable {
  Cell Property(std::string_view name) const {
    const auto& properties = table->schema->properties;
    const auto found = properties.find(fmt::format("{}{}", kDynamicPartitionPrefix, name));
    return {found == properties.end() ? "NULL" : found->second};
  }

  TablePtr table;
  DynamicRule rule;
  PartitionScheduler::Status status;
  std::string obstacle;
};

Cell Message(const std::string& text) { return {text.empty() ? kNotAvailable : text}; }

}  // namespace

void Answer(const ast::ShowPartitions& show, StatementContext& context, ResultSink& sink) {
  const TablePtr table = context.GetTable(show.table);
  const TableSchema& schema = *table->schema;
  const auto& rows = show.temporary ? table->temporary_partitions : table->partitions;
  const auto version = [&](size_t i) { return Cell::Number(rows[i]->version); };
  const std::vector<ReportColumn> columns = {
      {"PartitionId", [&](size_t i) { return Cell::Number(rows[i]->id); }},
      {"PartitionName", [&](size_t i) { return Cell{rows[i]->name}; }},
      {"VisibleVersion", version},
      {"VisibleVersionTime", [&](size_t i) { return Cell::Time(rows[i]->version_unix_seconds); }},
      {"State", Cell{"NORMAL"}},
      {"PartitionKey", Cell{ColumnNames(schema, schema.partitioning.columns)}},
      {"Range", [&](size_t i) { return Cell{PrintBounds(*rows[i]->bounds, schema)}; }},
      {"DistributionKey",
       Cell{schema.hash_columns.empty() ? "RANDOM" : ColumnNames(schema, schema.hash_columns)}},
      {"Buckets", [&](size_t i) { return Cell::Number(rows[i]->tablets.size()); }},
      {"ReplicationNum", Cell::Number(1)},
      {"StorageMedium"},
      {"CooldownTime", Cell{"9999-12-31 23:59:59"}},
      {"RemoteStoragePolicy", Cell{""}},
      {"LastConsistencyCheckTime"},
      {"DataSize", [&](size_t i) { return Cell::Size(Sum(*rows[i], &Tablet::size_bytes)); }},
      {"IsInMemory", Cell{"false"}},
      {"ReplicaAllocation", Cell{kOneReplica}},
      {"IsMutable", Cell{"true"}},
      {"SyncWithBaseTables", Cell{"true"}},
      {"UnsyncTables"},
      {"CommittedVersion", version},
      {"RowCount", [&](size_t i) { return Cell::Number(Sum(*rows[i], &Tablet::visible_rows)); }}};
  SendReport(columns, rows.size(), show.choice, sink);
}

void Answer(const ast::ShowTablets& show, StatementContext& context, ResultSink& sink) {
  const TablePtr table = context.GetTable(show.table);
  struct Row {
    const Tablet& tablet;
    uint64_t version;
  };
  std::vector<Row> rows;
  for (const PartitionPtr& partition :
       show.partitions.empty() ? table->partitions
                               : GetPartitions(*table, show.partitions, show.temporary)) {
    for (const TabletPtr& tablet : partition->tablets)
      rows.emplace_back(*tablet, partition->version);
  }
  const auto version = [&](size_t i) { return Cell::Number(rows[i].version); };
  const auto segments = [&](size_t i) { return Cell::Number(rows[i].tablet.segments.size()); };
  const Cell none{"-1"};
  const std::vector<ReportColumn> columns = {
      {"TabletId", [&](size_t i) { return Cell::Number(rows[i].tablet.id); }},
      {"ReplicaId"},
      {"BackendId"},
      {"SchemaHash"},
      {"Version", version},
      {"LstSuccessVersion", version},
      {"LstFailedVersion", none},
      {"LstFailedTime"},
      {"LocalDataSize", [&](size_t i) { return Cell::Number(rows[i].tablet.size_bytes()); }},
      {"RemoteDataSize", Cell::Number(0)},
      {"RowCount", [&](size_t i) { return Cell::Number(rows[i].tablet.visible_rows()); }},
      {"State", Cell{"NORMAL"}},
      {"LstConsistencyCheckTime"},
      {"CheckVersion", none},
      {"VisibleVersionCount", segments},
      {"VersionCount", segments},
      {"QueryHits"},
      {"WindowAccessCount"},
      {"LastAccessTime"},
      {"PathHash"},
      {"Path"},
      {"MetaUrl"},
      {"CompactionStatus"},
      {"CooldownReplicaId", none},
      {"CooldownMetaId", Cell{""}},
      {"CompactionScore", [&](size_t i) { return Cell::Number(CompactionScore(rows[i].tablet)); }}};
  SendReport(columns, rows.size(), show.choice, sink);
}

void Answer(const ast::ShowTablet& show, StatementContext& context, ResultSink& sink) {
  const SnapshotPtr snapshot = context.catalog.snapshot();
  for (const auto& [database_name, database] : snapshot->databases) {
    for (const auto& [name, table] : database->tables) {
      const Partition* owner = nullptr;
      size_t bucket = 0;
      table->ForEachPartition([&](const Partition& partition) {
        const auto tablet = std::ranges::find(partition.tablets, show.id, &Tablet::id);
        if (tablet == partition.tablets.end()) return;
        owner = &partition;
        bucket = tablet - partition.tablets.begin();
      });
      if (owner != nullptr) {
        SendTablet(database_name, database->id, *table, *owner, bucket, sink);
        return;
      }
    }
  }
  Fail(ErrorCode::kInvalidArgument, "No tablet has the id {}. SHOW TABLETS lists a table's.",
       show.id);
}

void Answer(const ast::ShowDynamicPartitionTables& show, StatementContext& context,
            ResultSink& sink) {
  const SnapshotPtr snapshot = context.catalog.snapshot();
  std::vector<DynamicTable> rows;
  for (const auto& [name, table] : snapshot->GetDatabase(context.OrCurrent(show.database)).tables) {
    if (const std::optional<DynamicRule> rule = PartitionPolicyOf(*table->schema).dynamic) {
      rows.emplace_back(table, *rule, context.partition_scheduler.StatusOf(table->id),
                        PlanPartitions(*table, NowInSeconds()).obstacle);
    }
  }
  const auto problem = [&](size_t i) {
    return rows[i].status.failure.empty() ? rows[i].obstacle : rows[i].status.failure;
  };
  const std::vector<ReportColumn> columns = {
      {"TableName", [&](size_t i) { return Cell{rows[i].table->name}; }},
      {"Enable", [&](size_t i) { return Cell{rows[i].rule.is_enabled ? "true" : "false"}; }},
      {"TimeUnit", [&](size_t i) { return rows[i].Property("time_unit"); }},
      {"Start",
       [&](size_t i) { return Cell{std::to_string(rows[i].rule.first_kept.value_or(INT32_MIN))}; }},
      {"End", [&](size_t i) { return Cell::Number(rows[i].rule.last_made); }},
      {"Prefix", [&](size_t i) { return Cell{rows[i].rule.prefix}; }},
      {"Buckets",
       [&](size_t i) {
         return Cell::Number(
             rows[i].rule.bucket_count.value_or(BucketsForNewPartition(*rows[i].table)));
       }},
      {"ReplicationNum", Cell::Number(1)},
      {"ReplicaAllocation", Cell{kOneReplica}},
      {"StartOf", [&](size_t i) { return Cell{PrintStartOf(rows[i].rule)}; }},
      {"LastUpdateTime", [&](size_t i) { return Time(rows[i].status.changed); }},
      {"LastSchedulerTime", [&](size_t i) { return Time(rows[i].status.checked); }},
      {"State", [&](size_t i) { return Cell{problem(i).empty() ? "NORMAL" : "ERROR"}; }},
      {"LastCreatePartitionMsg", [&](size_t i) { return Message(problem(i)); }},
      {"LastDropPartitionMsg", [&](size_t i) { return Message(rows[i].status.failure); }},
      {"ReservedHistoryPeriods",
       [&](size_t i) { return rows[i].Property("reserved_history_periods"); }}};
  SendReport(columns, rows.size(), {}, sink);
}

}  // namespace thetis
