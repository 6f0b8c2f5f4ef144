#include "query/lowering/expression.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <type_traits>
#include <vector>

#include "base/error.h"
#include "query/kernels/text_kernels.h"
#include "query/literal.h"
#include "query/lowering/arithmetic.h"
#include "query/lowering/coercion.h"
#include "query/lowering/comparison.h"
#include "query/lowering/grouping.h"
#include "query/lowering/query.h"
#include "query/lowering/syntax.h"

namespace thetis::query {
namespace {

using duckdb::ExpressionType;
using Op = ast::Binary::Op;

Term Condition(Node node, bool negated = false) {
  if (negated) node = OperatorNode(ExpressionType::OPERATOR_NOT, NodeList(std::move(node)));
  return {std::move(node), kBoolean};
}

// A label goes under casts as well, since the optimizer may remove them.
void Label(duckdb::ParsedExpression& node, std::string_view text) {
  node.SetAlias(ColumnName(text, 0));
  if (node.GetExpressionClass() != duckdb::ExpressionClass::CAST) return;
  duckdb::ParsedExpression& operand = *node.Cast<duckdb::CastExpression>().child;
  if (!operand.HasAlias()) Label(operand, text);
}

Node SubqueryNode(duckdb::SubqueryType type, Relation relation, Node operand = nullptr) {
  auto node = duckdb::make_uniq<duckdb::SubqueryExpression>();
  node->subquery_type = type;
  node->subquery = StatementNode(std::move(relation.node));
  if (operand) node->comparison_type = ExpressionType::COMPARE_EQUAL;
  node->child = std::move(operand);
  return node;
}

Relation LowerOneColumn(const ast::Query& query, const Surroundings& surroundings) {
  Relation relation = LowerQuery(query, surroundings);
  if (relation.columns.size() != 1) {
    Fail(ErrorCode::kInvalidArgument,
         "A subquery used as a value or after IN must select one column, and this selects {}.",
         relation.columns.size());
  }
  return relation;
}

}  // namespace

duckdb::OrderByNode SortNode(const ast::OrderItem& item, Node key) {
  return {
      item.descending ? duckdb::OrderType::DESCENDING : duckdb::OrderType::ASCENDING,
      item.nulls_first ? duckdb::OrderByNullType::NULLS_FIRST : duckdb::OrderByNullType::NULLS_LAST,
      std::move(key)};
}

Term ExpressionLowering::Lower(const ast::Expr& expr) const {
  Context& context = scope_.surroundings.context;
  const Context::Step step(context);
  context.CountUse(expr);
  if (std::optional<Term> key = FindGroupKey(expr)) return *std::move(key);
  Term term = std::visit(
      [&]<typename Kind>(const Kind& node) {
        if constexpr (std::is_same_v<Kind, ast::Call>) {
          return LowerCall(node, expr.text);
        } else {
          return LowerNode(node);
        }
      },
      expr.node);
  if (context.labels_expressions()) Label(*term.node, expr.text);
  return term;
}

// A column that is a key is found when it is read, wherever it stands.
std::optional<Term> ExpressionLowering::FindGroupKey(const ast::Expr& expr) const {
  const Grouping* grouping = scope_.grouping;
  if (grouping == nullptr || expr.As<ast::ColumnRef>() != nullptr ||
      expr.As<ast::Literal>() != nullptr || !grouping->MayBeKey(expr)) {
    return std::nullopt;
  }
  if (std::optional<Term> key = grouping->FindKey(expr)) return key;
  const auto needs_groups = [this](const ast::Expr& part) {
    if (const auto* name = part.As<ast::ColumnRef>()) return FindAlias(*name) != nullptr;
    const auto* call = part.As<ast::Call>();
    return IsAggregate(part) || (call != nullptr && call->over);
  };
  if (AnyExpression(expr, needs_groups)) return std::nullopt;
  const Scope rows = RowScope();
  return grouping->FindKey(ExpressionLowering(rows, {.name = clause_.name}).Lower(expr));
}

const ast::Expr* ExpressionLowering::FindAlias(const ast::ColumnRef& name) const {
  using Aliases = Clause::Aliases;
  if (clause_.aliases == Aliases::kNone || name.parts.size() > 1) return nullptr;
  const auto item = std::ranges::find_if(clause_.items, [&](const ast::SelectItem& item) {
    return item.alias && absl::EqualsIgnoreCase(*item.alias, name.parts.front());
  });
  if (item == clause_.items.end()) return nullptr;
  if (clause_.aliases == Aliases::kBeforeColumns) return item->expr.get();
  const ScopeColumn* column = FindColumn(scope_.columns, name.parts);
  const bool column_wins =
      column != nullptr &&
      (clause_.aliases == Aliases::kAfterColumns ||
       (scope_.grouping != nullptr && scope_.grouping->FindKey(column->read())));
  return column_wins ? nullptr : item->expr.get();
}

Surroundings ExpressionLowering::Inside() const {
  Surroundings inside = scope_.surroundings;
  inside.outer = &scope_;
  return inside;
}

Term ExpressionLowering::LowerAs(const ast::Expr& expr, const Type& type) const {
  return Cast(Lower(expr), type);
}

Term ExpressionLowering::LowerNode(const ast::Literal& literal) const {
  if (literal.kind == ast::Literal::Kind::kNull) return NullTerm();
  return ConstantTerm(LiteralValue(literal));
}

Term ExpressionLowering::LowerNode(const ast::ColumnRef& name) const {
  if (const ast::Expr* aliased = FindAlias(name)) {
    return ExpressionLowering(scope_,
                              {.name = clause_.name, .allows_windows = clause_.allows_windows})
        .Lower(*aliased);
  }
  for (const Scope* scope = &scope_; scope != nullptr; scope = scope->surroundings.outer) {
    if (const ScopeColumn* column = FindColumn(scope->columns, name.parts)) {
      return scope->Read(*column);
    }
  }
  if (std::optional<Term> field = FindField(name.parts)) return *std::move(field);
  FailUnknownColumn(name.parts, clause_.name);
}

std::optional<Term> ExpressionLowering::FindField(std::span<const std::string> parts) const {
  for (size_t size = parts.size() - 1; size > 0; --size) {
    const auto follow = [&](Term term) {
      for (const std::string& field : parts.subspan(size)) {
        term = Subscript(std::move(term), StringTerm(field));
      }
      return term;
    };
    for (const Scope* scope = &scope_; scope != nullptr; scope = scope->surroundings.outer) {
      const ScopeColumn* column = FindColumn(scope->columns, parts.first(size));
      if (column == nullptr) continue;
      Term value = column->read();
      if (!value.type.is_nested() && !value.type.is_variant()) break;
      Term field = follow(std::move(value));
      if (scope->grouping == nullptr) return field;
      if (std::optional<Term> key = scope->grouping->FindKey(field)) return key;
      return follow(scope->Read(*column));
    }
  }
  return std::nullopt;
}

Term ExpressionLowering::LowerNode(const ast::Star& /*star*/) const {
  Fail(ErrorCode::kSyntax, "* cannot stand in {}.", clause_.name);
}

Term ExpressionLowering::LowerNode(const ast::SystemVariable& variable) const {
  const VariableValue value =
      scope_.surroundings.context.session().GetSystemVariable(variable.name, variable.global);
  if (const auto* number = std::get_if<int64_t>(&value)) return BigIntTerm(*number);
  if (const auto* text = std::get_if<std::string>(&value)) return StringTerm(*text);
  return NullTerm();
}

Term ExpressionLowering::LowerNode(const ast::Default& /*keyword*/) const {
  Fail(ErrorCode::kSyntax, "DEFAULT cannot stand in {}.", clause_.name);
}

Term ExpressionLowering::LowerNode(const ast::Unary& unary) const {
  Term operand = Lower(*unary.operand);
  if (unary.op == ast::Unary::Op::kNegate) return Negate(std::move(operand));
  if (unary.op == ast::Unary::Op::kBitNot) return InvertBits(std::move(operand));
  return Condition(AsCondition(std::move(operand)), true);
}

Term ExpressionLowering::LowerNode(const ast::Binary& binary) const {
  const auto* after = binary.right->As<ast::Interval>();
  if (after != nullptr && (binary.op == Op::kAdd || binary.op == Op::kSubtract)) {
    return AddInterval(Lower(*binary.left), Lower(*after->amount), after->unit,
                       binary.op == Op::kSubtract);
  }
  const auto* before = binary.left->As<ast::Interval>();
  if (before != nullptr && binary.op == Op::kAdd) {
    return AddInterval(Lower(*binary.right), Lower(*before->amount), before->unit, false);
  }
  Term left = Lower(*binary.left);
  Term right = Lower(*binary.right);
  if (binary.op == Op::kXor) {
    return Compare(Op::kNotEqual, Cast(std::move(left), kBoolean),
                   Cast(std::move(right), kBoolean));
  }
  return binary.op < Op::kXor ? Arithmetic(binary.op, std::move(left), std::move(right))
                              : Compare(binary.op, std::move(left), std::move(right));
}

Term ExpressionLowering::LowerNode(const ast::Logical& logical) const {
  Nodes operands;
  for (const ast::ExprPtr& operand : logical.operands) {
    operands.push_back(AsCondition(Lower(*operand)));
  }
  return Condition(ConjunctionNode(logical.op == ast::Logical::Op::kAnd
                                       ? ExpressionType::CONJUNCTION_AND
                                       : ExpressionType::CONJUNCTION_OR,
                                   std::move(operands)));
}

Term ExpressionLowering::LowerNode(const ast::Is& is) const {
  Term operand = Lower(*is.operand);
  if (is.test == ast::Is::Test::kNull) {
    return Condition(OperatorNode(
        is.negated ? ExpressionType::OPERATOR_IS_NOT_NULL : ExpressionType::OPERATOR_IS_NULL,
        NodeList(Presence(std::move(operand)).node)));
  }
  return Condition(
      ComparisonNode(ExpressionType::COMPARE_NOT_DISTINCT_FROM, AsCondition(std::move(operand)),
                     ConstantNode(duckdb::Value::BOOLEAN(is.test == ast::Is::Test::kTrue))),
      is.negated);
}

Term ExpressionLowering::LowerNode(const ast::Between& between) const {
  Term low = Compare(Op::kGreaterOrEqual, Lower(*between.operand), Lower(*between.low));
  Term high = Compare(Op::kLessOrEqual, Lower(*between.operand), Lower(*between.high));
  return Condition(ConjunctionNode(ExpressionType::CONJUNCTION_AND,
                                   NodeList(std::move(low.node), std::move(high.node))),
                   between.negated);
}

// Each item is compared as = would compare it. Those that take the same form share one native IN.
Term ExpressionLowering::LowerNode(const ast::InList& in) const {
  Term operand = Lower(*in.operand);
  std::vector<Comparison> forms;
  std::vector<Nodes> lists;
  for (const ast::ExprPtr& syntax : in.items) {
    Term item = Lower(*syntax);
    const Comparison form = Comparison::Choose(operand, item);
    const auto index = static_cast<size_t>(std::ranges::find(forms, form) - forms.begin());
    if (index == forms.size()) {
      forms.push_back(form);
      lists.emplace_back(1);
    }
    lists[index].push_back(form.Prepare(std::move(item)));
  }
  lists[0][0] = forms[0].Prepare(std::move(operand));
  Nodes tests;
  for (size_t i = 0; i < lists.size(); ++i) {
    if (i > 0) lists[i][0] = forms[i].Prepare(Lower(*in.operand));
    tests.push_back(OperatorNode(ExpressionType::COMPARE_IN, std::move(lists[i])));
  }
  return Condition(ConjunctionNode(ExpressionType::CONJUNCTION_OR, std::move(tests)), in.negated);
}

Term ExpressionLowering::LowerNode(const ast::InSubquery& in) const {
  Term operand = Lower(*in.operand);
  Comparison form;
  Relation values = Project(LowerOneColumn(*in.query, Inside()), scope_.surroundings.context,
                            [&](size_t /*index*/, Term column) {
                              form = Comparison::Choose(operand, column);
                              return Term(form.Prepare(std::move(column)), form.type);
                            });
  return Condition(
      SubqueryNode(duckdb::SubqueryType::ANY, std::move(values), form.Prepare(std::move(operand))),
      in.negated);
}

Term ExpressionLowering::LowerNode(const ast::Like& like) const {
  Terms arguments = TermList(LowerAs(*like.operand, kString), LowerAs(*like.pattern, kString));
  Term escape = like.escape ? Lower(*like.escape) : StringTerm("\\");
  const std::string_view mark = TextOf(escape).value_or("");
  if (mark.size() != 1) {
    Fail(ErrorCode::kInvalidArgument, "ESCAPE takes one ASCII character in quotes.");
  }
  // The executor is fast on a constant pattern of text and %. On others it recurses without bound.
  const std::string_view pattern = TextOf(arguments[1]).value_or(mark);
  if (!pattern.contains(mark) && !pattern.contains('_') &&
      pattern.find_first_not_of('%') != std::string_view::npos) {
    return Condition(NativeCall("~~", std::move(arguments), kBoolean).node, like.negated);
  }
  arguments.push_back(std::move(escape));
  return Condition(KernelCall(kLike, std::move(arguments), kBoolean).node, like.negated);
}

Term ExpressionLowering::LowerNode(const ast::Regexp& regexp) const {
  Terms arguments = TermList(LowerAs(*regexp.operand, kString), LowerAs(*regexp.pattern, kString));
  return Condition(NativeCall("regexp_matches", std::move(arguments), kBoolean).node,
                   regexp.negated);
}

Term ExpressionLowering::LowerNode(const ast::Exists& exists) const {
  return Condition(SubqueryNode(duckdb::SubqueryType::EXISTS, LowerQuery(*exists.query, Inside())));
}

Term ExpressionLowering::LowerNode(const ast::ScalarSubquery& subquery) const {
  Relation relation = LowerOneColumn(*subquery.query, Inside());
  const Shape shape = relation.columns.front().shape.Detached();
  return {SubqueryNode(duckdb::SubqueryType::SCALAR, std::move(relation)), shape};
}

Term ExpressionLowering::LowerNode(const ast::Case& choice) const {
  Nodes conditions;
  Terms results;
  for (const ast::Case::Branch& branch : choice.branches) {
    Term when = Lower(*branch.when);
    if (choice.operand) when = Compare(Op::kEqual, Lower(*choice.operand), std::move(when));
    conditions.push_back(AsCondition(std::move(when)));
    results.push_back(Lower(*branch.then));
  }
  results.push_back(choice.otherwise ? Lower(*choice.otherwise) : NullTerm());
  return Choose(std::move(conditions), std::move(results));
}

Term ExpressionLowering::LowerNode(const ast::Cast& cast) const {
  return LowerAs(*cast.operand, cast.type);
}

Term ExpressionLowering::LowerNode(const ast::Interval& /*interval*/) const {
  Fail(ErrorCode::kInvalidArgument,
       "An INTERVAL can only be added to or subtracted from a date or a time.");
}

Term ExpressionLowering::LowerNode(const ast::Subscript& subscript) const {
  return Subscript(Lower(*subscript.base), Lower(*subscript.index));
}

}  // namespace thetis::query
