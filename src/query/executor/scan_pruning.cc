#include "query/executor/scan_pruning.h"

#include <optional>
#include <utility>

#include "query/executor/filter_condition.h"
#include "query/executor/scan_function.h"
#include "query/executor/vectors.h"

namespace thetis::query {
namespace {

bool HasOneTablet(const Table& table) {
  return table.schema->partitioning.kind == Partitioning::Kind::kNone &&
         table.partitions.front()->tablets.size() == 1;
}

// The index in the table of a column of the source, if it decides where rows go.
std::optional<uint32_t> FindRoutingColumn(const ScanSource& source, duckdb::column_t id) {
  if (id >= source.columns.size()) return std::nullopt;
  const ScanColumn& read = source.columns[id];
  const TableSchema& schema = *source.table->schema;
  for (const auto* columns : {&schema.partitioning.columns, &schema.hash_columns}) {
    for (const uint32_t index : *columns) {
      const ColumnSchema& column = schema.columns[index];
      if (column.id == read.column_id && column.type == read.type && !read.type.is_floating()) {
        return index;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

void PruneByFilters(duckdb::ClientContext& context, duckdb::LogicalGet& scan,
                    duckdb::FunctionData* binding,
                    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& filters) {
  auto& target = binding->Cast<ScanBinding>();
  const Table& table = *target.source.table;
  if (filters.empty() || HasOneTablet(table)) return;
  const ColumnResolver resolve = [&](const duckdb::ColumnBinding& column) {
    return column.table_index != scan.table_index
               ? std::nullopt
               : FindRoutingColumn(target.source,
                                   scan.GetColumnIds()[column.column_index].GetPrimaryIndex());
  };
  std::vector<RowCondition> conditions;
  for (const auto& filter : filters) {
    conditions.push_back(ConditionOf(context, *filter, *table.schema, resolve));
  }
  target.Restrict(RowCondition::AllOf(std::move(conditions)));
}

std::vector<TabletPlace> TabletsToScan(duckdb::ClientContext& context,
                                       const duckdb::TableFunctionInitInput& input) {
  const auto& binding = input.bind_data->Cast<ScanBinding>();
  const ScanSource& source = binding.source;
  const std::vector<TabletPlace>& planned = binding.pruned().tablets;
  const auto& join_filters = input.op->Cast<duckdb::PhysicalTableScan>().dynamic_filters;
  if (planned.size() <= 1 || !input.filters || !join_filters) return planned;

  std::vector<RowCondition> conditions{binding.condition};
  for (const auto& [position, filter] : input.filters->filters) {
    const std::optional<uint32_t> column = FindRoutingColumn(source, input.column_ids[position]);
    if (!column) continue;
    const duckdb::BoundColumnRefExpression reference(
        ToLogicalType(source.table->schema->columns[*column].type), {});
    conditions.push_back(ConditionOf(context, *filter->ToExpression(reference),
                                     *source.table->schema, [&](const auto&) { return column; }));
  }
  return Prune(*source.table, RowCondition::AllOf(std::move(conditions)), source.subset).tablets;
}

}  // namespace thetis::query
