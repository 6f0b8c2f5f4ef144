#include "query/executor/scan_function.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <bit>
#include <list>
#include <memory>
#include <numeric>

#include "query/executor/errors.h"
#include "query/executor/scan_filter.h"
#include "query/executor/scan_pruning.h"
#include "query/executor/vectors.h"
#include "query/executor/workers.h"
#include "query/sql_types.h"
#include "table/table_scan.h"

namespace thetis::query {
namespace {

using duckdb::make_uniq;
using duckdb::unique_ptr;

static_assert(kScanBatchRows <= STANDARD_VECTOR_SIZE);

constexpr const char* kFunctionName = "thetis_scan";

std::string Label(const ColumnSchema& column, const ScanColumn& read) {
  if (read.presence_only) return "presence of " + column.name;
  std::string label = column.name;
  for (const std::string& key : read.path) absl::StrAppend(&label, "['", key, "']");
  return read.type == column.type ? label
                                  : absl::StrCat("CAST(", label, " AS ", read.type.ToString(), ")");
}

struct GlobalState final : duckdb::GlobalTableFunctionState {
  duckdb::idx_t MaxThreads() const override { return threads; }

  std::shared_ptr<TableScan> scan;
  std::vector<Type> types;
  // The request's column for each of the output's. Empty when rows are only counted.
  std::vector<size_t> outputs;
  size_t threads = 1;
};

class LocalState final : public duckdb::LocalTableFunctionState {
 public:
  LocalState(duckdb::ClientContext& context, const duckdb::TableFunctionInitInput& input,
             const GlobalState& global)
      : binding_(input.bind_data->Cast<ScanBinding>()),
        scan_(global.scan),
        cursor_(*scan_),
        rows_wanted_(binding_.row_limit.value_or(UINT64_MAX)) {
    for (const ScanPredicate& predicate : binding_.predicates) {
      predicates_.emplace_back(context, predicate, global.types);
    }
    if (!input.filters) return;
    filters_.reserve(input.filters->filters.size());
    for (const auto& [column, filter] : input.filters->filters) {
      filters_.emplace_back(column, ScanFilter(context, *filter, global.types[column]));
    }
  }

  ~LocalState() override {
    const std::scoped_lock lock(binding_.counters_mutex);
    binding_.counters += cursor_.counters();
  }

  ScanCursor& cursor() { return cursor_; }

  // Moves to the next batch in which some row passes the filters.
  bool Next(const duckdb::ClientContext& context) {
    while (rows_wanted_ > 0) {
      if (context.interrupted) throw duckdb::InterruptException();
      for (const auto& [column, filter] : filters_) {
        if (filter.is_dynamic()) cursor_.SetRange(column, filter.range());
      }
      if (!cursor_.Next()) return false;
      if (!ApplyFilters()) continue;
      if (cursor_.size() > rows_wanted_) KeepWantedRows();
      rows_wanted_ -= cursor_.size();
      return true;
    }
    return false;
  }

 private:
  bool ApplyFilters() {
    for (auto& [column, filter] : filters_) {
      const auto rows = filter.Select(cursor_.Read(column));
      if (!rows) continue;
      if (rows->empty()) return false;
      cursor_.Keep(*rows);
    }
    for (PredicateFilter& predicate : predicates_) {
      const std::span<const uint32_t> rows = predicate.Select(cursor_);
      if (rows.empty()) return false;
      if (rows.size() < cursor_.size()) cursor_.Keep(rows);
    }
    return true;
  }

  void KeepWantedRows() {
    std::vector<uint32_t> rows(rows_wanted_);
    std::ranges::iota(rows, 0);
    cursor_.Keep(rows);
  }

  const ScanBinding& binding_;
  // The executor may drop its global state before this one.
  std::shared_ptr<TableScan> scan_;
  ScanCursor cursor_;
  std::vector<std::pair<size_t, ScanFilter>> filters_;
  std::list<PredicateFilter> predicates_;
  uint64_t rows_wanted_;
};

unique_ptr<duckdb::FunctionData> Bind(duckdb::ClientContext& /*context*/,
                                      duckdb::TableFunctionBindInput& input,
                                      duckdb::vector<duckdb::LogicalType>& types,
                                      duckdb::vector<std::string>& names) {
  auto& source = *std::bit_cast<ScanSource*>(input.inputs[0].GetPointer());
  if (source.columns.empty()) {
    // A table function must offer a column even if nothing reads it.
    const ColumnSchema& first = source.table->schema->columns.front();
    source.Request(first, {}, first.type);
  }
  for (const ScanColumn& column : source.columns) types.push_back(ToLogicalType(column.type));
  names = source.names;
  return make_uniq<ScanBinding>(source);
}

unique_ptr<duckdb::GlobalTableFunctionState> InitGlobal(duckdb::ClientContext& context,
                                                        duckdb::TableFunctionInitInput& input) {
  const auto& binding = input.bind_data->Cast<ScanBinding>();
  auto state = make_uniq<GlobalState>();
  ScanRequest request{.may_skip_null_rows = binding.may_skip_null_rows,
                      .with_tombstones = binding.source.shows_hidden};
  for (const duckdb::column_t id : input.column_ids) {
    if (id == duckdb::COLUMN_IDENTIFIER_EMPTY) continue;
    request.columns.push_back(id == duckdb::COLUMN_IDENTIFIER_ROW_ID
                                  ? ScanColumn{.column_id = kRowIdColumn, .type = kBigInt}
                                  : binding.source.columns[id]);
    state->types.push_back(request.columns.back().type);
  }
  if (input.filters) {
    for (const auto& [column, filter] : input.filters->filters) {
      request.columns[column].range = RangeOf(*filter);
    }
  }
  if (input.projection_ids.empty() || request.columns.empty()) {
    state->outputs.resize(request.columns.size());
    std::ranges::iota(state->outputs, 0);
  } else {
    state->outputs.assign(input.projection_ids.begin(), input.projection_ids.end());
  }
  const bool is_one_batch = !input.filters && binding.predicates.empty() &&
                            binding.row_limit.value_or(UINT64_MAX) <= kScanBatchRows;
  CarryErrors([&] {
    state->scan = std::make_shared<TableScan>(binding.source.storage, binding.source.table,
                                              std::move(request), TabletsToScan(context, input));
    if (!is_one_batch) state->threads = state->scan->UsefulThreads();
  });
  if (state->threads > 1) WorkerLease::Of(context).Take();
  return state;
}

unique_ptr<duckdb::LocalTableFunctionState> InitLocal(duckdb::ExecutionContext& context,
                                                      duckdb::TableFunctionInitInput& input,
                                                      duckdb::GlobalTableFunctionState* global) {
  return CarryErrors(
      [&] { return make_uniq<LocalState>(context.client, input, global->Cast<GlobalState>()); });
}

void Scan(duckdb::ClientContext& context, duckdb::TableFunctionInput& input,
          duckdb::DataChunk& output) {
  const std::vector<size_t>& outputs = input.global_state->Cast<GlobalState>().outputs;
  auto& local = input.local_state->Cast<LocalState>();
  CarryErrors([&] {
    if (!local.Next(context)) return;
    for (size_t i = 0; i < outputs.size(); ++i) {
      LendColumn(local.cursor().Read(outputs[i]), output.data[i]);
    }
    output.SetCardinality(local.cursor().size());
  });
}

unique_ptr<duckdb::NodeStatistics> Cardinality(duckdb::ClientContext& /*context*/,
                                               const duckdb::FunctionData* binding) {
  const auto& scan = binding->Cast<ScanBinding>();
  uint64_t rows = 0;
  for (const auto [partition, bucket] : scan.pruned().tablets) {
    rows += scan.source.table->partitions[partition]->tablets[bucket]->visible_rows();
  }
  return make_uniq<duckdb::NodeStatistics>(rows, rows);
}

duckdb::virtual_column_map_t VirtualColumns(
    duckdb::ClientContext& /*context*/, duckdb::optional_ptr<duckdb::FunctionData> /*binding*/) {
  return {
      {duckdb::COLUMN_IDENTIFIER_ROW_ID, {ColumnName("row id", 0), duckdb::LogicalType::BIGINT}},
      {duckdb::COLUMN_IDENTIFIER_EMPTY, {"", duckdb::LogicalType::BOOLEAN}}};
}

}  // namespace

std::string ScanSource::Request(const ColumnSchema& column, const Path& path, const Type& type,
                                bool presence_only) {
  const auto found = std::ranges::find_if(columns, [&](const ScanColumn& known) {
    return known.column_id == column.id && known.type == type && known.path == path &&
           known.presence_only == presence_only;
  });
  if (found != columns.end()) return names[found - columns.begin()];
  columns.push_back(
      {.column_id = column.id, .path = path, .type = type, .presence_only = presence_only});
  return names.emplace_back(ColumnName(Label(column, columns.back()), names.size()));
}

unique_ptr<duckdb::FunctionData> ScanBinding::Copy() const {
  auto copy = make_uniq<ScanBinding>(source);
  copy->condition = condition;
  copy->pruned_ = pruned_;
  copy->predicates = predicates;
  copy->may_skip_null_rows = may_skip_null_rows;
  copy->row_limit = row_limit;
  return copy;
}

bool ScanBinding::Equals(const FunctionData& other) const {
  const auto& binding = other.Cast<ScanBinding>();
  return &source == &binding.source && condition == binding.condition &&
         predicates == binding.predicates && may_skip_null_rows == binding.may_skip_null_rows &&
         row_limit == binding.row_limit;
}

void ScanBinding::Restrict(RowCondition more) {
  condition = RowCondition::AllOf({std::move(condition), std::move(more)});
  pruned_.reset();
}

const PrunedTable& ScanBinding::pruned() const {
  if (!pruned_) pruned_ = Prune(*source.table, condition, source.subset);
  return *pruned_;
}

duckdb::TableFunction ScanFunction() {
  // Having no serializer, a scan in a copied plan is bound again from its argument.
  duckdb::TableFunction function(kFunctionName, {duckdb::LogicalType::POINTER}, Scan, Bind,
                                 InitGlobal, InitLocal);
  function.projection_pushdown = true;
  function.filter_pushdown = true;
  function.filter_prune = true;
  function.pushdown_complex_filter = PruneByFilters;
  function.late_materialization = true;
  function.cardinality = Cardinality;
  function.get_virtual_columns = VirtualColumns;
  function.get_row_id_columns = [](duckdb::ClientContext&,
                                   duckdb::optional_ptr<duckdb::FunctionData>) {
    return duckdb::vector<duckdb::column_t>{duckdb::COLUMN_IDENTIFIER_ROW_ID};
  };
  function.pushdown_expression = [](duckdb::ClientContext&, const duckdb::LogicalGet&,
                                    duckdb::Expression&) { return true; };
  return function;
}

bool IsScanFunction(const duckdb::TableFunction& function) {
  return function.name == kFunctionName;
}

TableNode ScanNode(ScanSource& source, const std::string& alias) {
  return FunctionTable(kFunctionName, duckdb::Value::POINTER(std::bit_cast<uintptr_t>(&source)),
                       alias);
}

}  // namespace thetis::query
