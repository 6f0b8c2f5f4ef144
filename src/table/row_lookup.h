#pragma once

#include <optional>
#include <span>
#include <vector>

#include "catalog/snapshot.h"
#include "segment/row_block.h"
#include "table/storage.h"
#include "types/column.h"
#include "variant/path.h"

namespace thetis {

// One of a table's columns, by its index, or a path in it if it is a VARIANT.
struct LookupColumn {
  size_t index = 0;
  Path path;
};

// The wanted values of the row that has `key`, if queries see one. The table has one row for each
// key, in the bucket of its hash. `key` is one row of its key columns, none NULL or floating-point.
std::optional<std::vector<Column>> LookUpRow(Storage& storage, const Table& table, RowBlock key,
                                             std::span<const LookupColumn> wanted);

}  // namespace thetis
