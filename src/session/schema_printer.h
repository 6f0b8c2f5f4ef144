#pragma once

#include <optional>
#include <string>

#include "catalog/snapshot.h"

namespace thetis {

// The CREATE TABLE statement that makes this table, without its rows.
std::string PrintCreateTable(const Table& table);

// A column's default as DESC shows it, if it is not NULL.
std::optional<std::string> PrintDefault(const ColumnSchema& column);

// The Extra of DESC: a value column's aggregation, and whether values are computed.
std::string PrintExtra(const ColumnSchema& column, bool is_key);

}  // namespace thetis
