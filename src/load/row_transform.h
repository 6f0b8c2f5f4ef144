#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "load/load_column.h"

namespace thetis {

class QueryEngine;
class RowExpression;

namespace ast {
struct Expr;
}

// Computes a table's rows from decoded fields, by a load's expressions. Thread-safe.
//
// Each field and each step's result is a variable. A step sees the fields and the steps before it,
// and hides any variable of its own name from what follows.
class RowTransform {
 public:
  struct Source {
    std::string_view name;
    // The column whose value and type it has. Without one it is a STRING.
    std::optional<size_t> column;
  };
  struct Step {
    std::string_view header;
    std::string_view name;
    const ast::Expr* value;
    // The column that its result is converted to and stored in, if any.
    std::optional<size_t> column;
  };
  struct Result {
    // One for each of the table's.
    std::vector<Column> columns;
    // The positions among the inputs of the rows that `where` selected.
    Buffer<uint32_t> selected;
  };

  // `where` may be null. Fails, naming the header, if an expression is wrong.
  RowTransform(QueryEngine& engine, std::vector<LoadColumn> columns,
               std::span<const Source> sources, std::span<const Step> steps,
               const ast::Expr* where);
  ~RowTransform();

  bool Reads(size_t source) const { return is_used_[source]; }

  // `inputs` are the sources that it reads, with `rows` rows. Throws BadRowError.
  Result Apply(std::vector<Column> inputs, size_t rows) const;

 private:
  struct Batch;

  void Select(Batch& batch) const;
  Column TakeColumn(size_t index, Batch& batch) const;

  std::vector<LoadColumn> columns_;
  // The variable that each of those takes, if any.
  std::vector<std::optional<size_t>> column_variables_;
  size_t source_count_;
  std::vector<bool> is_used_;
  std::vector<std::unique_ptr<const RowExpression>> steps_;
  std::unique_ptr<const RowExpression> where_;
  // `where` runs as early as it can, so that no later step fails for a row that it leaves out.
  size_t steps_before_where_ = 0;
};

}  // namespace thetis
