// The syntax tree of the statements that write rows, and of transactions.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sql/ast.h"

namespace thetis::ast {

struct Insert {
  using Row = std::vector<ExprPtr>;
  NamedTable target;
  bool overwrites = false;
  bool overwrites_only_written = false;  // PARTITION (*)
  std::optional<std::string> label;
  std::optional<std::vector<std::string>> columns;
  std::variant<std::vector<Row>, QueryPtr> source;
};

// The rows that an UPDATE or a DELETE finds.
struct MatchedRows {
  bool is_joined() const { return std::holds_alternative<Join>(from->node); }
  const NamedTable& target() const {
    return std::get<NamedTable>(is_joined() ? std::get<Join>(from->node).left->node : from->node);
  }

  std::vector<Cte> with;
  // The target, alone or on the left of a cross join with the tables of FROM or USING.
  TableRefPtr from;
  ExprPtr where;
};

struct Update {
  struct Assignment {
    ColumnRef column;
    ExprPtr value;  // May be DEFAULT.
  };
  MatchedRows rows;
  std::vector<Assignment> assignments;
};

struct Delete {
  MatchedRows rows;
};

struct Begin {
  std::optional<std::string> label;
};

struct Commit {};

struct Rollback {};

}  // namespace thetis::ast
