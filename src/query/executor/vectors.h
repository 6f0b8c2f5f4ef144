#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "query/executor/duckdb.h"
#include "types/column.h"

// Types and values between Thetis and the executor. A VARIANT is a BLOB there; only lowering knows
// which is which, and it never lets the executor look inside one. So is JSON. An address is an
// integer with a name, and nested_vectors.h has the rest.
namespace thetis::query {

duckdb::LogicalType ToLogicalType(const Type& type);

// For a value that is not NULL. Nothing unless it is an IPV4 or an IPV6.
std::optional<std::string> AddressText(const duckdb::Value& value);

duckdb::Value ToValue(const Column& column, size_t row);

// Replaces the rows of `column`. Long strings are not copied: they stay in `vector`.
void ReadVector(duckdb::Vector& vector, size_t rows, Column& column);

// Points the flat `vector` at the values of `column`, which must outlive that use.
void LendColumn(const Column& column, duckdb::Vector& vector);

// Copies the values of `column` to the flat `vector`, which takes over its strings.
void MoveColumn(Column& column, duckdb::Vector& vector);

}  // namespace thetis::query
