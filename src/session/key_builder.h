#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "catalog/schema.h"
#include "session/properties.h"
#include "sql/table_statement.h"

// A new table's key and distribution. The schema already has its columns and properties.
namespace thetis {

// Sets the model and the key from the clause or, without one, from the columns' `definitions`.
void BuildKey(const std::optional<ast::Key>& key,
              std::span<const ast::ColumnDefinition> definitions, TableSchema& schema);

// Returns `count`, unless a partition cannot have so many.
uint32_t CheckBucketCount(uint64_t count);
uint32_t CountBuckets(const ast::Distribution& distribution, const Properties& properties);

// Sets the hash columns and the buckets, once the key is set.
void BuildDistribution(const std::optional<ast::Distribution>& distribution, TableSchema& schema);

// Doris's key for a table that names none: a short prefix of the columns.
uint32_t CountDefaultKeyColumns(const TableSchema& schema);

}  // namespace thetis
