#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "catalog/schema.h"
#include "query/executor/duckdb.h"
#include "table/row_condition.h"

namespace thetis::query {

// The index in a table of the column that an expression refers to, if pruning can use it.
using ColumnResolver = std::function<std::optional<uint32_t>(const duckdb::ColumnBinding&)>;

// What pruning may assume of the rows for which `filter` is true.
RowCondition ConditionOf(duckdb::ClientContext& context, const duckdb::Expression& filter,
                         const TableSchema& schema, const ColumnResolver& resolve);

}  // namespace thetis::query
