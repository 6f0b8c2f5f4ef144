#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "types/column.h"

namespace thetis {

// A scalar expression over named values, such as the fields of a load, ready to run outside any
// query. QueryEngine::Compile makes one. Thread-safe.
class RowExpression {
 public:
  struct Variable {
    std::string_view name;
    Type type;
  };
  struct Target {
    // For errors.
    std::string name;
    // What the values must fit exactly, as in a write. Without it they keep the expression's type.
    std::optional<Type> type;
  };

  virtual ~RowExpression() = default;

  // The indexes of the variables that it reads.
  virtual std::span<const size_t> inputs() const = 0;
  virtual const Type& type() const = 0;

  // Given a Column for each input. Throws RowError.
  virtual Column Compute(std::span<const Column> inputs, size_t row_count) const = 0;
};

}  // namespace thetis
