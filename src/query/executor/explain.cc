#include "query/executor/explain.h"

#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <string_view>

#include "query/executor/expression_text.h"
#include "query/executor/scan_function.h"

namespace thetis::query {
namespace {

using duckdb::PhysicalOperator;
using Kind = duckdb::PhysicalOperatorType;

std::string_view NodeName(const PhysicalOperator& op) {
  switch (op.type) {
    case Kind::TABLE_SCAN:
      return IsScanFunction(op.Cast<duckdb::PhysicalTableScan>().function) ? "VOlapScanNode"
                                                                           : "VNumbersNode";
    case Kind::FILTER:
      return "VSELECT";
    case Kind::UNGROUPED_AGGREGATE:
    case Kind::HASH_GROUP_BY:
    case Kind::PERFECT_HASH_GROUP_BY:
      return "VAGGREGATE";
    case Kind::ORDER_BY:
      return "VSORT";
    case Kind::TOP_N:
      return "VTOP-N";
    case Kind::LIMIT:
    case Kind::STREAMING_LIMIT:
      return "VLIMIT";
    case Kind::WINDOW:
    case Kind::STREAMING_WINDOW:
      return "VANALYTIC";
    case Kind::HASH_JOIN:
      return "VHASH JOIN";
    case Kind::PIECEWISE_MERGE_JOIN:
    case Kind::IE_JOIN:
      return "VRANGE JOIN";
    case Kind::NESTED_LOOP_JOIN:
    case Kind::BLOCKWISE_NL_JOIN:
      return "VNESTED LOOP JOIN";
    case Kind::CROSS_PRODUCT:
      return "VCROSS JOIN";
    case Kind::LEFT_DELIM_JOIN:
    case Kind::RIGHT_DELIM_JOIN:
      return "VCORRELATED SUBQUERY";
    case Kind::DELIM_SCAN:
      return "VOUTER VALUES";
    case Kind::UNION:
      return "VUNION";
    case Kind::EMPTY_RESULT:
      return "VEMPTYSET";
    default:
      return op.children.empty() ? "VROWS" : "VBUFFER";
  }
}

// An aggregation's expressions refer, by position alone, to a projection made for it.
std::string ListText(const duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& expressions,
                     const PhysicalOperator& aggregation) {
  const auto resolve = [&](duckdb::BoundReferenceExpression& reference,
                           duckdb::unique_ptr<duckdb::Expression>& slot) {
    if (aggregation.children.empty() || aggregation.children[0].get().type != Kind::PROJECTION)
      return;
    const auto& input = aggregation.children[0].get().Cast<duckdb::PhysicalProjection>();
    slot = input.select_list[reference.index]->Copy();
  };
  return absl::StrJoin(expressions, ", ", [&](std::string* out, const auto& expression) {
    auto resolved = expression->Copy();
    duckdb::ExpressionIterator::VisitExpressionMutable<duckdb::BoundReferenceExpression>(resolved,
                                                                                         resolve);
    *out += ExpressionText(*resolved);
  });
}

std::string OrderText(const duckdb::vector<duckdb::BoundOrderByNode>& keys) {
  return absl::StrJoin(keys, ", ", [](std::string* out, const duckdb::BoundOrderByNode& key) {
    *out += ExpressionText(*key.expression);
    *out += key.type == duckdb::OrderType::DESCENDING ? " DESC" : " ASC";
  });
}

std::string_view JoinTypeText(duckdb::JoinType type) {
  using duckdb::JoinType;
  switch (type) {
    case JoinType::INNER:
      return "INNER JOIN";
    case JoinType::LEFT:
    case JoinType::SINGLE:
      return "LEFT OUTER JOIN";
    case JoinType::RIGHT:
      return "RIGHT OUTER JOIN";
    case JoinType::OUTER:
      return "FULL OUTER JOIN";
    case JoinType::SEMI:
      return "LEFT SEMI JOIN";
    case JoinType::ANTI:
      return "LEFT ANTI JOIN";
    case JoinType::RIGHT_SEMI:
      return "RIGHT SEMI JOIN";
    case JoinType::RIGHT_ANTI:
      return "RIGHT ANTI JOIN";
    default:
      return "MARK JOIN";
  }
}

class PlanPrinter {
 public:
  explicit PlanPrinter(const duckdb::QueryProfiler* profile) : profile_(profile) {}

  std::vector<std::string> Print(const PhysicalOperator& plan) && {
    PrintNode(plan);
    return std::move(lines_);
  }

 private:
  static constexpr size_t kIndent = 3;

  void PrintNode(const PhysicalOperator& op) {
    if (op.type == Kind::PROJECTION) {
      PrintNode(op.children[0]);
      return;
    }
    Line("{}:{}", next_id_++, NodeName(op));
    indent_ += kIndent;
    PrintDetails(op);
    PrintMeasures(op);
    for (const PhysicalOperator& child : op.GetChildren()) PrintNode(child);
    indent_ -= kIndent;
  }

  void PrintDetails(const PhysicalOperator& op) {
    switch (op.type) {
      case Kind::TABLE_SCAN:
        PrintScan(op.Cast<duckdb::PhysicalTableScan>());
        break;
      case Kind::FILTER:
        Field("PREDICATES", ExpressionText(*op.Cast<duckdb::PhysicalFilter>().expression));
        break;
      case Kind::UNGROUPED_AGGREGATE:
        Field("OUTPUT", ListText(op.Cast<duckdb::PhysicalUngroupedAggregate>().aggregates, op));
        break;
      case Kind::HASH_GROUP_BY:
        PrintGrouping(op.Cast<duckdb::PhysicalHashAggregate>().grouped_aggregate_data, op);
        break;
      case Kind::PERFECT_HASH_GROUP_BY:
        PrintGrouping(op.Cast<duckdb::PhysicalPerfectHashAggregate>(), op);
        break;
      case Kind::ORDER_BY:
        Field("ORDER BY", OrderText(op.Cast<duckdb::PhysicalOrder>().orders));
        break;
      case Kind::TOP_N:
        Field("ORDER BY", OrderText(op.Cast<duckdb::PhysicalTopN>().orders));
        Line("LIMIT: {}", op.Cast<duckdb::PhysicalTopN>().limit);
        break;
      case Kind::HASH_JOIN:
      case Kind::NESTED_LOOP_JOIN:
      case Kind::PIECEWISE_MERGE_JOIN:
      case Kind::IE_JOIN:
        PrintJoin(static_cast<const duckdb::PhysicalComparisonJoin&>(op));
        break;
      case Kind::BLOCKWISE_NL_JOIN: {
        const auto& join = op.Cast<duckdb::PhysicalBlockwiseNLJoin>();
        Line("{} ON {}", JoinTypeText(join.join_type), ExpressionText(*join.condition));
        break;
      }
      default:
        break;
    }
  }

  void PrintGrouping(const auto& grouping, const PhysicalOperator& op) {
    Field("OUTPUT", ListText(grouping.aggregates, op));
    Field("GROUP BY", ListText(grouping.groups, op));
  }

  void PrintJoin(const duckdb::PhysicalComparisonJoin& join) {
    std::vector<std::string> conditions;
    for (const duckdb::JoinCondition& condition : join.conditions) {
      conditions.push_back(ComparisonText(condition.comparison, *condition.left, *condition.right));
    }
    Line("{} ON {}", JoinTypeText(join.join_type), absl::StrJoin(conditions, " AND "));
  }

  void PrintScan(const duckdb::PhysicalTableScan& scan) {
    if (!IsScanFunction(scan.function)) return;
    const auto& binding = scan.bind_data->Cast<ScanBinding>();
    const auto name_at = [&](size_t position) {
      const duckdb::idx_t id = scan.column_ids[position].GetPrimaryIndex();
      return duckdb::IsVirtualColumn(id) ? scan.virtual_columns.at(id).name : scan.names[id];
    };
    Line("TABLE: {0}.{1}({1}), PREAGGREGATION: ON", binding.source.database,
         binding.source.table->name);
    PrintPruning(*binding.source.table, binding.pruned());
    std::vector<std::string> columns;
    columns.reserve(scan.column_ids.size());
    for (size_t i = 0; i < scan.column_ids.size(); ++i) {
      columns.push_back(LabelOf(name_at(i)).value_or(""));
    }
    Field("COLUMNS", absl::StrJoin(columns, ", "));
    std::vector<std::string> filters;
    if (scan.table_filters) {
      for (const auto& [position, filter] : scan.table_filters->filters) {
        filters.push_back(FilterText(*filter, name_at(position)));
      }
    }
    for (const ScanPredicate& predicate : binding.predicates) {
      // An IN list is both a filter, which rules out stripes, and a predicate.
      std::string text = ExpressionText(*predicate.condition);
      if (!std::ranges::contains(filters, text)) filters.push_back(std::move(text));
    }
    Field("PREDICATES", absl::StrJoin(filters, " AND "));
    if (binding.may_skip_null_rows) Line("SKIPS: rows in which every column is NULL");
    if (binding.row_limit) Line("LIMIT: {}", *binding.row_limit);
    if (profile_ != nullptr) PrintCounters(binding.counters);
  }

  void PrintPruning(const Table& table, const PrunedTable& pruned) {
    constexpr size_t kListedTablets = 3;
    std::vector<std::string_view> names;
    size_t tablet_count = 0;
    for (const uint32_t partition : pruned.partitions) {
      names.emplace_back(table.partitions[partition]->name);
      tablet_count += table.partitions[partition]->tablets.size();
    }
    std::vector<uint64_t> ids;
    for (const auto [partition, bucket] : pruned.tablets | std::views::take(kListedTablets)) {
      ids.push_back(table.partitions[partition]->tablets[bucket]->id);
    }
    Line("partitions={}/{} ({})", names.size(), table.partitions.size(), absl::StrJoin(names, ","));
    Line("tablets={}/{}, tabletList={}{}", pruned.tablets.size(), tablet_count,
         absl::StrJoin(ids, ","), pruned.tablets.size() > kListedTablets ? " ..." : "");
  }

  void PrintCounters(const ScanCounters& counters) {
    Line("segments={}, stripes={}, stripes_skipped={}, rows_read={}, bytes_read={}",
         counters.segments, counters.stripes, counters.stripes_skipped, counters.rows_read,
         counters.bytes_read);
    std::vector<std::string> reads;
    const auto add = [&](std::string_view name, uint64_t count) {
      if (count > 0) reads.push_back(fmt::format("{}={}", name, count));
    };
    add("materialized", counters.materialized_reads);
    add("map_shard", counters.map_shard_reads);
    add("whole_document", counters.whole_document_reads);
    add("documents_built", counters.documents_built);
    Field("VARIANT READS", absl::StrJoin(reads, ", "));
  }

  void PrintMeasures(const PhysicalOperator& op) {
    constexpr double kMillisPerSecond = 1000;
    if (profile_ == nullptr) {
      // Zero is also what an operator has if no pass estimated it.
      if (op.estimated_cardinality > 0) Line("cardinality={}", op.estimated_cardinality);
      return;
    }
    const duckdb::ProfilingInfo& info = profile_->GetTreeMap().at(op).get().GetProfilingInfo();
    Line("rows={}, time={:.3f} ms",
         info.GetMetricValue<uint64_t>(duckdb::MetricType::OPERATOR_CARDINALITY),
         info.GetMetricValue<double>(duckdb::MetricType::OPERATOR_TIMING) * kMillisPerSecond);
  }

  void Field(std::string_view name, const std::string& text) {
    if (!text.empty()) Line("{}: {}", name, text);
  }

  template <typename... Args>
  void Line(fmt::format_string<Args...> format, Args&&... args) {
    lines_.push_back(std::string(indent_, ' ') + fmt::format(format, std::forward<Args>(args)...));
  }

  const duckdb::QueryProfiler* profile_;
  std::vector<std::string> lines_;
  size_t indent_ = 0;
  size_t next_id_ = 0;
};

}  // namespace

std::vector<std::string> DescribePlan(const PhysicalOperator& plan,
                                      const duckdb::QueryProfiler* profile) {
  return PlanPrinter(profile).Print(plan);
}

}  // namespace thetis::query
