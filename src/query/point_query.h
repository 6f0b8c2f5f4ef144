#pragma once

#include <optional>
#include <vector>

#include "catalog/snapshot.h"
#include "query/lowering/relation.h"
#include "query/query_engine.h"
#include "sql/ast.h"
#include "table/row_lookup.h"

namespace thetis::query {

// A query for columns or paths of the one row that has a given key, which needs no plan.
struct PointQuery {
  // Nothing for any other query, and for any whose result might differ from the planner's. That
  // includes every query that is in error.
  static std::optional<PointQuery> Match(const ast::Query& query, const Snapshot& snapshot,
                                         const SessionInfo& session);

  TablePtr table;
  RowBlock key;
  // Each has an item for each column of the result.
  std::vector<LookupColumn> reads;
  std::vector<OutputColumn> columns;
};

}  // namespace thetis::query
