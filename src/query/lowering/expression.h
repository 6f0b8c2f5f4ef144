#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "query/lowering/scope.h"
#include "query/lowering/term.h"
#include "sql/ast.h"

namespace thetis::query {

// What an expression may contain, by where it stands. Aggregates go by the scope's grouping.
struct Clause {
  // When a bare name means an alias of the select list.
  enum class Aliases : uint8_t {
    kNone,
    kAfterColumns,
    kAfterKeys,  // Unless it is a column that the query groups by.
    kBeforeColumns,
  };

  std::string_view name;
  bool allows_windows = false;
  Aliases aliases = Aliases::kNone;
  std::span<const ast::SelectItem> items;
};

// Whether `expr` is a call of an aggregate function without OVER.
bool IsAggregate(const ast::Expr& expr);

duckdb::OrderByNode SortNode(const ast::OrderItem& item, Node key);

class ExpressionLowering {
 public:
  ExpressionLowering(const Scope& scope, const Clause& clause) : scope_(scope), clause_(clause) {}

  Term Lower(const ast::Expr& expr) const;

 private:
  std::optional<Term> FindGroupKey(const ast::Expr& expr) const;
  const ast::Expr* FindAlias(const ast::ColumnRef& name) const;
  // Reads names that are no column as a column and then fields in it: s.f, t.s.f or s.f.g.
  std::optional<Term> FindField(std::span<const std::string> parts) const;
  // The scope before any grouping.
  Scope RowScope() const {
    return {.surroundings = scope_.surroundings, .columns = scope_.columns};
  }
  Surroundings Inside() const;
  Term LowerAs(const ast::Expr& expr, const Type& type) const;

  Term LowerNode(const ast::Literal& literal) const;
  Term LowerNode(const ast::ColumnRef& name) const;
  Term LowerNode(const ast::Star& star) const;
  Term LowerNode(const ast::SystemVariable& variable) const;
  Term LowerNode(const ast::Default& keyword) const;
  Term LowerNode(const ast::Unary& unary) const;
  Term LowerNode(const ast::Binary& binary) const;
  Term LowerNode(const ast::Logical& logical) const;
  Term LowerNode(const ast::Is& is) const;
  Term LowerNode(const ast::Between& between) const;
  Term LowerNode(const ast::InList& in) const;
  Term LowerNode(const ast::InSubquery& in) const;
  Term LowerNode(const ast::Like& like) const;
  Term LowerNode(const ast::Regexp& regexp) const;
  Term LowerNode(const ast::Exists& exists) const;
  Term LowerNode(const ast::ScalarSubquery& subquery) const;
  Term LowerNode(const ast::Case& choice) const;
  Term LowerNode(const ast::Cast& cast) const;
  Term LowerNode(const ast::Interval& interval) const;
  Term LowerNode(const ast::Subscript& subscript) const;

  // In call.cc.
  Term LowerCall(const ast::Call& call, std::string_view text) const;

  const Scope& scope_;
  Clause clause_;
};

}  // namespace thetis::query
