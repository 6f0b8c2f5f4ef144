#pragma once

#include <span>
#include <string>
#include <vector>

#include "catalog/schema.h"
#include "sql/table_statement.h"

namespace thetis {

// Checks a table's definition and fills in what it leaves out. `columns` stand for the statement's
// own. Adds to `warnings`.
TableSchema BuildSchema(const ast::CreateTable& create,
                        std::span<const ast::ColumnDefinition> columns,
                        std::vector<std::string>& warnings);

// Refuses more columns than a table may have, hidden ones apart.
void CheckColumnCount(size_t count);

// The index of the column that `clause` names. Fails with kUnknownColumn.
size_t FindColumnIn(std::string_view clause, const TableSchema& schema, std::string_view name);

}  // namespace thetis
