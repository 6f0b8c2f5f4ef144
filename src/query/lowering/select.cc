#include "query/lowering/select.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "query/lowering/coercion.h"
#include "query/lowering/expression.h"
#include "query/lowering/grouping.h"
#include "query/lowering/syntax.h"

namespace thetis::query {
namespace {

using Aliases = Clause::Aliases;

// A column of the result: an expression, or one of the columns that a star stands for.
struct Item {
  std::string name;
  const ast::Expr* syntax = nullptr;
  const ScopeColumn* column = nullptr;
};

bool IsOwnSortKey(const Type& type) {
  return type.is_text() || type.physical() != PhysicalType::kString;
}

class SelectLowering {
 public:
  SelectLowering(const ast::Select& select, Input input, std::span<const ast::OrderItem> order_by,
                 const Surroundings& surroundings)
      : select_(select),
        order_by_(order_by),
        input_(std::move(input)),
        scope_{.surroundings = surroundings, .columns = input_.columns} {}

  Relation Lower() && {
    ListItems();
    Node filter = select_.where ? LowerCondition(*select_.where, {.name = "WHERE"}) : nullptr;
    std::optional<Grouping> grouping;
    if (IsGrouped()) {
      AddKeys(grouping.emplace(scope_.surroundings.context.NewAlias()));
      scope_.grouping = &*grouping;
    }
    AddColumns();
    Nodes conditions;
    if (select_.having) {
      conditions.push_back(
          LowerCondition(*select_.having, WithAliases("HAVING", Aliases::kAfterKeys)));
    }
    AddOrder();

    duckdb::SelectNode& node = *result_.node;
    node.from_table = std::move(input_.node);
    if (grouping) {
      node.from_table = std::move(*grouping).Finish(std::move(node.from_table), std::move(filter));
    } else if (filter) {
      conditions.push_back(std::move(filter));
    }
    if (!conditions.empty()) {
      node.where_clause =
          ConjunctionNode(duckdb::ExpressionType::CONJUNCTION_AND, std::move(conditions));
    }
    return std::move(result_);
  }

 private:
  static constexpr Clause kSelectList{.name = "the select list", .allows_windows = true};

  Clause WithAliases(std::string_view name, Aliases aliases) const {
    return {.name = name, .aliases = aliases, .items = select_.items};
  }

  Node LowerCondition(const ast::Expr& condition, const Clause& clause) const {
    return AsCondition(ExpressionLowering(scope_, clause).Lower(condition));
  }

  Term LowerItem(const Item& item, const Clause& clause) const {
    if (item.syntax != nullptr) return ExpressionLowering(scope_, clause).Lower(*item.syntax);
    const Context::Step step(scope_.surroundings.context);
    return scope_.Read(*item.column);
  }

  void ListItems() {
    for (const ast::SelectItem& item : select_.items) {
      if (const auto* star = item.expr->As<ast::Star>()) {
        ExpandStar(*star);
        continue;
      }
      const auto* column = item.expr->As<ast::ColumnRef>();
      const std::string_view unaliased = column != nullptr ? column->parts.back() : item.expr->text;
      items_.push_back(
          {.name = item.alias.value_or(std::string(unaliased)), .syntax = &*item.expr});
    }
    if (items_.empty()) Fail(ErrorCode::kInvalidArgument, "EXCEPT leaves no column to select.");
  }

  void ExpandStar(const ast::Star& star) {
    std::vector<Item> items;
    for (const ScopeColumn& column : input_.columns) {
      const Context::Step step(scope_.surroundings.context);
      if (column.is_hidden || !column.IsUnder(star.qualifier)) continue;
      items.push_back({.name = column.name, .column = &column});
    }
    if (items.empty()) {
      if (star.qualifier.empty())
        Fail(ErrorCode::kInvalidArgument, "SELECT * needs a FROM clause.");
      Fail(ErrorCode::kUnknownTable, "Unknown table '{}' in the select list.",
           absl::StrJoin(star.qualifier, "."));
    }
    for (const std::string& name : star.except) {
      const auto is_named = [&](const Item& item) {
        return absl::EqualsIgnoreCase(item.name, name);
      };
      if (std::erase_if(items, is_named) == 0) FailUnknownColumn({&name, 1}, "EXCEPT");
    }
    std::ranges::move(items, std::back_inserter(items_));
  }

  bool IsGrouped() const {
    const auto aggregates = [](const auto& item) { return AnyExpression(*item.expr, IsAggregate); };
    return !select_.group_by.empty() || std::ranges::any_of(select_.items, aggregates) ||
           std::ranges::any_of(order_by_, aggregates) ||
           (select_.having && AnyExpression(*select_.having, IsAggregate));
  }

  // The index of the item that `key` gives the position of, if it is an integer.
  std::optional<size_t> FindPosition(const ast::Expr& key, std::string_view clause) const {
    const auto* literal = key.As<ast::Literal>();
    if (literal == nullptr || literal->kind != ast::Literal::Kind::kInteger) return std::nullopt;
    size_t position = 0;
    if (!absl::SimpleAtoi(literal->value, &position) || position < 1 || position > items_.size()) {
      Fail(ErrorCode::kUnknownColumn, "Unknown column '{}' in {}: the select list has {}.",
           Excerpt(literal->value), clause, items_.size());
    }
    return position - 1;
  }

  // The index of the item that `key` names, if it is a bare name.
  std::optional<size_t> FindName(const ast::Expr& key) const {
    const auto* column = key.As<ast::ColumnRef>();
    if (column == nullptr || column->parts.size() > 1) return std::nullopt;
    std::optional<size_t> found;
    for (size_t i = 0; i < items_.size(); ++i) {
      if (!absl::EqualsIgnoreCase(items_[i].name, column->parts.front())) continue;
      if (found && !AreSame(items_[*found], items_[i])) FailAmbiguousColumn(column->parts);
      found = found.value_or(i);
    }
    return found;
  }

  bool AreSame(const Item& left, const Item& right) const {
    const auto column_of = [this](const Item& item) {
      const auto* name = item.syntax != nullptr ? item.syntax->As<ast::ColumnRef>() : nullptr;
      return name != nullptr ? FindColumn(input_.columns, name->parts) : item.column;
    };
    const ScopeColumn* column = column_of(left);
    return column == column_of(right) &&
           (column != nullptr || left.syntax->text == right.syntax->text);
  }

  void AddKeys(Grouping& grouping) const {
    for (const ast::ExprPtr& key : select_.group_by) {
      std::optional<size_t> index = FindPosition(*key, "GROUP BY");
      const auto* column = key->As<ast::ColumnRef>();
      if (column != nullptr && FindColumn(input_.columns, column->parts) == nullptr) {
        index = FindName(*key);
      }
      const Item item = index ? items_[*index] : Item{std::string(key->text), key.get()};
      const Clause clause =
          WithAliases("GROUP BY", index ? Aliases::kNone : Aliases::kAfterColumns);
      grouping.AddKey(LowerItem(item, clause), item.syntax, item.name);
    }
  }

  void AddColumns() {
    for (const Item& item : items_) {
      Term value = LowerItem(item, kSelectList);
      result_.AddColumn(item.name,
                        select_.distinct ? Canonical(std::move(value)) : std::move(value));
    }
    if (select_.distinct) {
      result_.node->modifiers.push_back(duckdb::make_uniq<duckdb::DistinctModifier>());
    }
  }

  void AddOrder() {
    Clause clause = WithAliases("ORDER BY", Aliases::kBeforeColumns);
    clause.allows_windows = true;
    auto order = duckdb::make_uniq<duckdb::OrderModifier>();
    for (const ast::OrderItem& key : order_by_) {
      std::optional<size_t> index = FindPosition(*key.expr, clause.name);
      if (!index) index = FindName(*key.expr);
      if (index && IsOwnSortKey(result_.columns[*index].shape.type)) {
        order->orders.push_back(SortNode(key, ConstantNode(duckdb::Value::UBIGINT(*index + 1))));
        continue;
      }
      Term value = index ? LowerItem(items_[*index], kSelectList)
                         : ExpressionLowering(scope_, clause).Lower(*key.expr);
      // A constant orders nothing, and the executor would take it for a position.
      if (!value.constant) order->orders.push_back(SortNode(key, ToSortKey(std::move(value)).node));
    }
    if (!order->orders.empty()) result_.node->modifiers.push_back(std::move(order));
  }

  const ast::Select& select_;
  std::span<const ast::OrderItem> order_by_;
  Input input_;
  Scope scope_;
  std::vector<Item> items_;
  Relation result_;
};

}  // namespace

Relation LowerSelect(const ast::Select& select, Input input,
                     std::span<const ast::OrderItem> order_by, const Surroundings& surroundings) {
  return SelectLowering(select, std::move(input), order_by, surroundings).Lower();
}

}  // namespace thetis::query
