#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "query/lowering/context.h"
#include "query/lowering/term.h"
#include "sql/ast.h"

// What names mean. Columns ignore case; databases, tables and their aliases do not.
namespace thetis::query {

class Grouping;
struct CteBinding;
struct Scope;

// Where a query stands in its statement.
struct Surroundings {
  Context& context;
  // The SELECT whose columns it may refer to, if any.
  const Scope* outer = nullptr;
  // The last CTE that it can see. Each leads to the one before.
  const CteBinding* cte = nullptr;
};

struct CteBinding {
  const ast::Cte& syntax;
  Surroundings surroundings;
};

struct ScopeColumn {
  // Whether `qualifier` (nothing, a table, or a database and a table) reaches this column.
  bool IsUnder(std::span<const std::string> qualifier) const;

  std::string_view database;
  std::string_view table;
  std::string name;
  // Makes a reference to the column.
  std::function<Term()> read;
  // One of a pair that USING has merged, which only its table's name still reaches.
  bool is_merged = false;
  // Left out of *.
  bool is_hidden = false;
};

// The column that `parts` name, or null. Fails with kAmbiguousName.
const ScopeColumn* FindColumn(std::span<const ScopeColumn> columns,
                              std::span<const std::string> parts);

[[noreturn]] void FailUnknownColumn(std::span<const std::string> parts, std::string_view clause);
[[noreturn]] void FailAmbiguousColumn(std::span<const std::string> parts);

// The columns that the FROM clause of one SELECT gives.
struct Scope {
  // Past the grouping, fails unless the column is one of its keys.
  Term Read(const ScopeColumn& column) const;

  Surroundings surroundings;
  std::span<const ScopeColumn> columns;
  // Set for expressions that are computed from groups and not from rows.
  Grouping* grouping = nullptr;
};

}  // namespace thetis::query
