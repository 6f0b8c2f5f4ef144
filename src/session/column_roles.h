#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "catalog/schema.h"

// What in a schema depends on a column, by its position or its name.
namespace thetis {

// "key", "bucket" or "partition", if the column's values decide where rows are stored.
std::optional<std::string_view> PlacementRole(const TableSchema& schema, size_t index);

// Fails with kUnsupported if a generated column names this one, which therefore cannot be
// `changed`.
void RefuseIfGeneratesAnother(const TableSchema& schema, size_t index, std::string_view changed);

// Lets `edit` add, remove and move columns, and then points the schema's indexes at where theirs
// went. It must not remove those, or key columns. Fails if it has moved a key column, or put a
// generated column before one that it names.
void RearrangeColumns(TableSchema& schema,
                      const std::function<void(std::vector<ColumnSchema>&)>& edit);

}  // namespace thetis
