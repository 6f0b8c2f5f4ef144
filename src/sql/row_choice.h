#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sql/ast.h"

namespace thetis::ast {

// The WHERE, ORDER BY and LIMIT of a SHOW.
struct RowChoice {
  struct Condition {
    std::string column;
    std::optional<Binary::Op> comparison;  // Or else LIKE.
    std::string value;
  };
  struct Order {
    std::string column;
    bool descending = false;
  };
  std::vector<Condition> conditions;
  std::vector<Order> order_by;
  uint64_t offset = 0;
  uint64_t limit = UINT64_MAX;
};

}  // namespace thetis::ast
