#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "catalog/schema.h"
#include "types/column.h"

// What writes need of the query layer, which main injects into Storage.
namespace thetis {

// The expression of one generated column, ready to run. Thread-safe.
class GeneratedColumn {
 public:
  struct Input {
    bool operator==(const Input&) const = default;

    // An index into the table's columns.
    size_t column = 0;
    // In a VARIANT, the encoded path that is read. The rest of each document may be left out.
    std::string path;
  };

  virtual ~GeneratedColumn() = default;

  virtual size_t index() const = 0;
  virtual std::span<const Input> inputs() const = 0;

  // The values for 1 to kScanBatchRows rows, given a Column for each input. They may be NULL even
  // if the column is NOT NULL. Throws RowError.
  virtual Column Compute(std::span<const Column> inputs, size_t row_count) const = 0;
};

// In the order of the table's columns.
using GeneratedColumns = std::vector<std::unique_ptr<const GeneratedColumn>>;

// Thread-safe.
class ExpressionCompiler {
 public:
  virtual ~ExpressionCompiler() = default;

  // Fails, naming the column, unless each expression depends on earlier columns and nothing else.
  // The result is kept for as long as `schema` lives.
  virtual std::shared_ptr<const GeneratedColumns> Compile(
      const std::shared_ptr<const TableSchema>& schema) = 0;
};

}  // namespace thetis
