#include "query/point_query.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "query/literal.h"
#include "types/cast.h"

namespace thetis::query {
namespace {

// The key that `column = literal` asks for, if the planner would compare in the column's type.
std::optional<Column> KeyValue(const ast::Literal& literal, const Type& type) {
  using Kind = ast::Literal::Kind;
  if (literal.kind == Kind::kNull || type.is_floating()) return std::nullopt;
  Column key(type);
  key.AddRow();
  if (type.is_text()) {
    if (literal.kind != Kind::kString) return std::nullopt;
    key.SetString(0, literal.value);
    return key;
  }
  const Column value = LiteralValue(literal);
  if (!CanCast(value.type(), type) || CastValue(value, 0, key, 0, Fit::kExact) != Conversion::kOk) {
    return std::nullopt;
  }
  return key;
}

// Each method tells whether its part of the query is one that a lookup can answer.
class Matcher {
 public:
  Matcher(TablePtr table, std::string_view database, std::string_view name)
      : schema_(*table->schema),
        database_(database),
        name_(name),
        literals_(schema_.key_count),
        query_{.table = std::move(table)} {}

  std::optional<PointQuery> Match(const ast::Select& select) && {
    if (!AddCondition(*select.where) || std::ranges::contains(literals_, nullptr)) return {};
    query_.reads.reserve(select.items.size());
    query_.columns.reserve(select.items.size());
    for (const ast::SelectItem& item : select.items) {
      if (!AddItem(item)) return {};
    }
    query_.key.row_count = 1;
    for (size_t i = 0; i < literals_.size(); ++i) {
      std::optional<Column> value = KeyValue(*literals_[i], schema_.columns[i].type);
      if (!value) return {};
      query_.key.columns.emplace_back(*std::move(value));
    }
    return std::move(query_);
  }

 private:
  bool IsTable(std::span<const std::string> qualifier) const {
    return qualifier.empty() ||
           (qualifier.back() == name_ && (qualifier.size() == 1 || qualifier.front() == database_));
  }

  std::optional<size_t> FindColumn(const ast::Expr& expr) const {
    const auto* name = expr.As<ast::ColumnRef>();
    if (name == nullptr || !IsTable(std::span(name->parts).first(name->parts.size() - 1)))
      return {};
    return schema_.FindColumn(name->parts.back());
  }

  bool AddCondition(const ast::Expr& condition) {
    if (const auto* logical = condition.As<ast::Logical>()) {
      return logical->op == ast::Logical::Op::kAnd &&
             std::ranges::all_of(logical->operands,
                                 [this](const ast::ExprPtr& each) { return AddCondition(*each); });
    }
    const auto* test = condition.As<ast::Binary>();
    return test != nullptr && test->op == ast::Binary::Op::kEqual &&
           (AddEquality(*test->left, *test->right) || AddEquality(*test->right, *test->left));
  }

  bool AddEquality(const ast::Expr& name, const ast::Expr& value) {
    const auto* literal = value.As<ast::Literal>();
    const std::optional<size_t> column = literal != nullptr ? FindColumn(name) : std::nullopt;
    return column && *column < literals_.size() &&
           std::exchange(literals_[*column], literal) == nullptr;
  }

  bool AddItem(const ast::SelectItem& item) {
    if (const auto* star = item.expr->As<ast::Star>()) return AddStar(*star);
    Path path;
    const ast::Expr* base = item.expr.get();
    while (const auto* subscript = base->As<ast::Subscript>()) {
      const auto* key = subscript->index->As<ast::Literal>();
      if (key == nullptr || key->kind != ast::Literal::Kind::kString) return false;
      path.insert(path.begin(), key->value);
      base = subscript->base.get();
    }
    const std::optional<size_t> column = FindColumn(*base);
    if (!column) return false;
    std::string name = item.alias     ? *item.alias
                       : path.empty() ? base->As<ast::ColumnRef>()->parts.back()
                                      : std::string(item.expr->text);
    return AddColumn(std::move(name), *column, std::move(path));
  }

  bool AddStar(const ast::Star& star) {
    if (!IsTable(star.qualifier) || !star.except.empty()) return false;
    query_.reads.reserve(schema_.columns.size());
    query_.columns.reserve(schema_.columns.size());
    for (size_t i = 0; i < schema_.columns.size(); ++i) {
      const ColumnSchema& column = schema_.columns[i];
      if (!column.is_hidden && !AddColumn(column.name, i, {})) return false;
    }
    return true;
  }

  bool AddColumn(std::string name, size_t index, Path path) {
    const ColumnSchema& column = schema_.columns[index];
    if (column.is_hidden || column.type.is_sketch()) return false;
    if (!path.empty() && !column.type.is_variant()) return false;
    query_.columns.push_back({std::move(name), {.type = column.type, .is_path = !path.empty()}});
    query_.reads.push_back({.index = index, .path = std::move(path)});
    return true;
  }

  const TableSchema& schema_;
  std::string_view database_;
  std::string_view name_;
  // For each key column.
  std::vector<const ast::Literal*> literals_;
  PointQuery query_;
};

}  // namespace

std::optional<PointQuery> PointQuery::Match(const ast::Query& query, const Snapshot& snapshot,
                                            const SessionInfo& session) {
  // The planner has limits on a query's size, which this is well within.
  constexpr size_t kMaxItems = 64;
  const auto* select = std::get_if<ast::Select>(&query.body);
  if (select == nullptr || !query.with.empty() || !query.order_by.empty() || query.limit == 0 ||
      query.offset > 0 || !select->from || !select->where || select->distinct ||
      !select->group_by.empty() || select->having || select->items.size() > kMaxItems) {
    return std::nullopt;
  }
  const auto* from = std::get_if<ast::NamedTable>(&select->from->node);
  if (from == nullptr || !from->partitions.empty() || !from->tablets.empty()) return std::nullopt;
  const std::string_view database =
      from->name.database.empty() ? session.current_database() : from->name.database;
  if (database.empty()) return std::nullopt;
  TablePtr table = snapshot.GetTable(database, from->name.name);
  if (!table->schema->has_one_row_per_key() || table->schema->hash_columns.empty() ||
      session.GetSystemVariable(kShowHiddenColumnsVariable, false) == VariableValue(1)) {
    return std::nullopt;
  }
  return Matcher(std::move(table), database, from->alias.empty() ? from->name.name : from->alias)
      .Match(*select);
}

}  // namespace thetis::query
