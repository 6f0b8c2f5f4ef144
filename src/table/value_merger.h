#pragma once

#include <cstddef>
#include <string>

#include "catalog/schema.h"
#include "segment/row_block.h"
#include "table/block_keys.h"

namespace thetis {

// One value for each group: its rows' values of a column, merged by the column's aggregation.
// Fails with kOutOfRange if a sum does not fit the column's type.
PickedRows::Values MergeValues(const TableSchema& schema, size_t column, Blocks blocks,
                               const KeyGroups& groups);

bool IsNullAt(Blocks blocks, size_t column, RowRef row);
// In the order of sort keys, with NULL first.
bool IsLess(const Column& left, size_t left_row, const Column& right, size_t right_row);

// A row's key, for a message: "(id = 7, day = 2031-05-09)".
std::string DescribeKey(const TableSchema& schema, const RowBlock& block, size_t row);

}  // namespace thetis
