#pragma once

#include <string_view>

#include "catalog/schema.h"
#include "session/properties.h"
#include "sql/table_statement.h"

namespace thetis {

// Checks a definition by itself, and makes its column, which has no id yet.
ColumnSchema BuildColumn(const ast::ColumnDefinition& definition,
                         const Properties& table_properties);

// Checks that a column's clauses suit its place in a table of this model.
void CheckColumnInModel(const ColumnSchema& column, bool is_key, KeyModel model);

// Refuses the names that hidden columns have.
void CheckColumnName(std::string_view name);

// Whether rows can be sorted and hashed by values of this type.
bool CanBeKey(const Type& type);

}  // namespace thetis
