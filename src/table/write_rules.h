#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "catalog/snapshot.h"
#include "table/generated_column.h"
#include "table/write_options.h"

// Which columns a write must and may give. INSERT and Stream Load follow the same rules.
namespace thetis {

class Storage;

// Whether TableWriter computes the column where a row has NULL, which it may have even if the
// column is NOT NULL. That is a generated column, which no write gives, or an AUTO_INCREMENT one.
inline bool IsComputed(const ColumnSchema& column) {
  return !column.generated_sql.empty() || column.auto_increment_start.has_value();
}

// The columns of a write that lists none: those that are neither hidden nor generated.
std::vector<size_t> DefaultWriteColumns(const TableSchema& schema);

// Checks that a write of the kind in `options.update` may give exactly the columns at `given`, and
// sets `options.given_columns`. Fails, naming the column, if:
//   - one is given twice, or is generated;
//   - a whole row lacks its sequence or a NOT NULL column, and that has no default;
//   - a partial update is not of a UNIQUE KEY table, lacks a key column, or gives only some of a
//     generated column's inputs besides the keys.
// For a flexible update, `given` are all that a row may have. TableWriter then checks each row's
// inputs of generated columns, and adds those columns to its set.
void ApplyWriteRules(Storage& storage, const Table& table, std::span<const size_t> given,
                     WriteOptions& options);

// Null if the table has no generated column.
std::shared_ptr<const GeneratedColumns> CompileGeneratedColumns(Storage& storage,
                                                                const Table& table);

struct ColumnRefusal {
  size_t column;
  std::string cause;
};

// Adds to a partial update's column set the generated columns whose inputs it has, or returns one
// of which it has only some.
std::optional<ColumnRefusal> AddGeneratedColumns(const TableSchema& schema,
                                                 const GeneratedColumns& generated,
                                                 std::string& set);

}  // namespace thetis
