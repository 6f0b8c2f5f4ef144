#pragma once

#include <cstddef>
#include <string>

#include "query/executor/duckdb.h"
#include "types/column.h"

// The part of vectors.h that handles ARRAY, MAP and STRUCT. A Column holds each value as bytes; the
// executor has its own LIST, MAP and STRUCT, so that its functions apply.
namespace thetis::query {

duckdb::LogicalType ToNestedLogicalType(const Type& type);

// The executor knows the fields of a STRUCT only by these names, so its casts go by position.
std::string NativeFieldName(size_t index);

// Adds the rows to `column`, which is empty.
void ReadNestedVector(duckdb::Vector& vector, size_t rows, Column& column);

// Replaces `vector`. Long strings stay in `column`; `owner`, if any, keeps them alive.
void WriteNestedVector(const Column& column, const duckdb::buffer_ptr<duckdb::VectorBuffer>& owner,
                       duckdb::Vector& vector);

}  // namespace thetis::query
