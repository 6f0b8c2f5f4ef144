#include "query/lowering/query.h"

#include <algorithm>
#include <list>
#include <set>
#include <string_view>

#include "base/error.h"
#include "query/lowering/coercion.h"
#include "query/lowering/expression.h"
#include "query/lowering/from.h"
#include "query/lowering/select.h"

namespace thetis::query {
namespace {

using SetOp = ast::SetOperation::Op;

duckdb::SetOperationType NativeOperation(SetOp op) {
  if (op == SetOp::kUnion) return duckdb::SetOperationType::UNION;
  return op == SetOp::kExcept ? duckdb::SetOperationType::EXCEPT
                              : duckdb::SetOperationType::INTERSECT;
}

// Lowers the two sides of `operation`, or all those of a chain of like UNIONs.
void LowerBranches(const ast::SetOperation& operation, const Surroundings& surroundings,
                   std::vector<Relation>& branches) {
  const ast::Query& left = *operation.left;
  const auto* chained = std::get_if<ast::SetOperation>(&left.body);
  if (chained != nullptr && operation.op == SetOp::kUnion && chained->op == SetOp::kUnion &&
      chained->all == operation.all && left.with.empty() && left.order_by.empty() && !left.limit &&
      left.offset == 0) {
    LowerBranches(*chained, surroundings, branches);
  } else {
    branches.push_back(LowerQuery(left, surroundings));
  }
  branches.push_back(LowerQuery(*operation.right, surroundings));
}

Input LowerSetOperation(const ast::SetOperation& operation, const Surroundings& surroundings) {
  std::vector<Relation> branches;
  LowerBranches(operation, surroundings, branches);
  std::vector<Shape> shapes(branches.front().columns.size(),
                            {.type = kTinyInt, .is_untyped_null = true});
  for (const Relation& branch : branches) {
    if (branch.columns.size() != shapes.size()) {
      Fail(ErrorCode::kInvalidArgument,
           "The sides of a UNION, INTERSECT or EXCEPT must have the same number of columns, and "
           "these have {} and {}.",
           shapes.size(), branch.columns.size());
    }
    for (size_t i = 0; i < shapes.size(); ++i) MergeShape(branch.columns[i].shape, shapes[i]);
  }
  const bool compares_rows = operation.op != SetOp::kUnion || !operation.all;
  for (Relation& branch : branches) {
    branch = Project(std::move(branch), surroundings.context, [&](size_t i, Term column) {
      Term value = Conform(std::move(column), shapes[i]);
      return compares_rows ? Canonical(std::move(value)) : std::move(value);
    });
  }
  return AsInput(NativeOperation(operation.op), operation.all, std::move(branches), shapes,
                 surroundings.context);
}

Relation LowerBody(const ast::Query& query, const Surroundings& surroundings) {
  if (const auto* select = std::get_if<ast::Select>(&query.body)) {
    return LowerSelect(*select, LowerFrom(select->from.get(), surroundings), query.order_by,
                       surroundings);
  }
  ast::Select every_column;
  every_column.items.push_back({.expr = std::make_unique<ast::Expr>(ast::Star{})});
  const auto* operation = std::get_if<ast::SetOperation>(&query.body);
  Input input = operation != nullptr
                    ? LowerSetOperation(*operation, surroundings)
                    : AsInput(LowerQuery(*std::get<ast::QueryPtr>(query.body), surroundings),
                              surroundings.context);
  return LowerSelect(every_column, std::move(input), query.order_by, surroundings);
}

void AddLimit(const ast::Query& query, duckdb::SelectNode& select) {
  // More rows than any query yields, and few enough for the executor to add two such counts.
  constexpr uint64_t kEndless = uint64_t{1} << 60;
  const auto count = [&](uint64_t rows) {
    return ConstantNode(duckdb::Value::BIGINT(static_cast<int64_t>(std::min(rows, kEndless))));
  };
  auto limit = duckdb::make_uniq<duckdb::LimitModifier>();
  if (query.limit && *query.limit < kEndless) limit->limit = count(*query.limit);
  if (query.offset > 0) limit->offset = count(query.offset);
  if (limit->limit || limit->offset) select.modifiers.push_back(std::move(limit));
}

// The result points into `bindings`.
Surroundings BindCtes(std::span<const ast::Cte> with, Surroundings surroundings,
                      std::list<CteBinding>& bindings) {
  std::set<std::string_view> names;
  for (const ast::Cte& cte : with) {
    if (!names.insert(cte.name).second) {
      Fail(ErrorCode::kAmbiguousName, "WITH defines '{}' twice. Rename one of them.", cte.name);
    }
    surroundings.cte = &bindings.emplace_back(cte, surroundings);
  }
  return surroundings;
}

}  // namespace

Relation LowerQuery(const ast::Query& query, const Surroundings& surroundings) {
  const Context::Step step(surroundings.context);
  surroundings.context.CountRelation();
  std::list<CteBinding> ctes;
  Relation relation = LowerBody(query, BindCtes(query.with, surroundings, ctes));
  AddLimit(query, *relation.node);
  return relation;
}

Relation LowerRow(std::span<const ast::Expr* const> expressions, Context& context) {
  const Scope scope{.surroundings = {context}};
  const ExpressionLowering lowering(scope, {.name = "a list of values"});
  Relation row;
  row.node->from_table = LowerFrom(nullptr, scope.surroundings).node;
  for (const ast::Expr* expression : expressions) row.AddColumn("", lowering.Lower(*expression));
  return row;
}

Relation LowerMatchedRows(const ast::MatchedRows& rows,
                          std::span<const ast::Expr* const> expressions, Context& context) {
  context.ChangeRows();
  std::list<CteBinding> ctes;
  const Surroundings surroundings = BindCtes(rows.with, {context}, ctes);
  Input input = LowerFrom(rows.from.get(), surroundings);
  const Scope scope{.surroundings = surroundings, .columns = input.columns};
  Relation matched;
  if (rows.where) {
    matched.node->where_clause =
        AsCondition(ExpressionLowering(scope, {.name = "WHERE"}).Lower(*rows.where));
  }
  const ExpressionLowering lowering(scope, {.name = "SET"});
  for (const ast::Expr* expression : expressions) {
    matched.AddColumn("", lowering.Lower(*expression));
  }
  matched.node->from_table = std::move(input.node);
  return matched;
}

}  // namespace thetis::query
