#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "catalog/schema.h"
#include "query/executor/nodes.h"
#include "types/column.h"

namespace thetis::query {

// A scalar expression that is bound once, and then runs on batches of rows outside any query.
// Thread-safe. Its methods throw Error, never the executor's exceptions.
class RowFunction {
 public:
  // Stands for one of the inputs in the expression.
  static Node InputNode(size_t index);

  // `context` outlives it, and runs no query meanwhile.
  RowFunction(duckdb::ClientContext& context, Node expression, std::span<const Type> inputs,
              const Type& result);

  // Whether the same inputs always give the same result.
  bool is_deterministic() const { return !expression_->IsVolatile(); }
  // The indexes of the inputs that it reads.
  std::span<const size_t> used_inputs() const { return used_inputs_; }
  const Type& type() const { return result_; }

  // The values, converted exactly for `target`, given a Column for each of used_inputs(). Throws
  // RowError.
  Column Compute(std::span<const Column> inputs, size_t row_count,
                 const ColumnSchema& target) const;

 private:
  // Adds the values for up to one of the executor's batches to `values`.
  void Run(std::span<const Column> inputs, size_t first_row, size_t row_count,
           Column& values) const;
  void RunOrRefuse(std::span<const Column> inputs, size_t first_row, size_t row_count,
                   const ColumnSchema& target, Column& values) const;
  void ResolveInputs(duckdb::unique_ptr<duckdb::Expression>& expression);

  duckdb::ClientContext& context_;
  duckdb::unique_ptr<duckdb::Expression> expression_;
  std::vector<size_t> used_inputs_;
  Type result_;
};

}  // namespace thetis::query
