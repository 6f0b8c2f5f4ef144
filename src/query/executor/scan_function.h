#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "catalog/snapshot.h"
#include "query/executor/nodes.h"
#include "query/executor/scan_predicate.h"
#include "segment/scan_request.h"
#include "table/tablet_pruning.h"

namespace thetis {
class Storage;
}

// The table function through which the executor reads our tables.
namespace thetis::query {

// One mention of a table in a query, with every column and path that lowering has asked of it. Only
// those that the optimized plan still needs are read.
struct ScanSource {
  // The executor's name for a column, or a path in it, read as `type`. Adds it if it is new.
  std::string Request(const ColumnSchema& column, const Path& path, const Type& type,
                      bool presence_only = false);

  Storage& storage;
  std::string database;
  TablePtr table;
  // As show_hidden_columns asks: with tombstones.
  bool shows_hidden = false;
  std::vector<ScanColumn> columns;
  duckdb::vector<std::string> names;
  TableSubset subset;
};

// One scan in a plan. Late materialization makes two of one source.
struct ScanBinding final : duckdb::FunctionData {
  explicit ScanBinding(const ScanSource& source) : source(source) {}

  duckdb::unique_ptr<FunctionData> Copy() const override;
  bool Equals(const FunctionData& other) const override;

  // Adds to what is known of the rows that the plan wants.
  void Restrict(RowCondition more);
  // Where those rows may be. For one thread at a time.
  const PrunedTable& pruned() const;

  const ScanSource& source;
  RowCondition condition;
  // Applied in order, after the filters on single columns.
  std::vector<ScanPredicate> predicates;
  // What the operators above the scan can do without (plan_rules.h).
  bool may_skip_null_rows = false;
  std::optional<uint64_t> row_limit;

  // Complete once the query has ended.
  mutable std::mutex counters_mutex;
  mutable ScanCounters counters;

 private:
  mutable std::optional<PrunedTable> pruned_;
};

duckdb::TableFunction ScanFunction();
bool IsScanFunction(const duckdb::TableFunction& function);

// `source` must outlive the node and every plan made from it.
TableNode ScanNode(ScanSource& source, const std::string& alias);

}  // namespace thetis::query
