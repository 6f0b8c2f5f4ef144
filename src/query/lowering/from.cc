#include "query/lowering/from.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "query/lowering/coercion.h"
#include "query/lowering/comparison.h"
#include "query/lowering/expression.h"
#include "query/lowering/query.h"

namespace thetis::query {
namespace {

using JoinKind = ast::Join::Kind;

constexpr size_t kMaxJoinedTables = 64;

Term ReadStored(ScanSource& source, const ColumnSchema& column, const std::string& alias) {
  const auto read = [&source, &column, alias](const Reading& reading) {
    return ColumnNode(alias,
                      source.Request(column, reading.path, reading.type, reading.presence_only));
  };
  Term term(read({.type = column.type}), column.type);
  if (column.type.is_variant()) term.source = std::make_shared<DocumentSource>(read);
  return term;
}

duckdb::JoinType NativeJoinType(JoinKind kind) {
  switch (kind) {
    case JoinKind::kCross:
    case JoinKind::kInner:
      return duckdb::JoinType::INNER;
    case JoinKind::kLeft:
      return duckdb::JoinType::LEFT;
    case JoinKind::kRight:
      return duckdb::JoinType::RIGHT;
    case JoinKind::kFull:
      return duckdb::JoinType::OUTER;
    case JoinKind::kLeftSemi:
    case JoinKind::kRightSemi:
      return duckdb::JoinType::SEMI;
    case JoinKind::kLeftAnti:
    case JoinKind::kRightAnti:
      return duckdb::JoinType::ANTI;
  }
  std::unreachable();
}

// The one column that stands for a pair of USING.
ScopeColumn Merge(ScopeColumn& left, ScopeColumn& right, JoinKind kind) {
  left.is_merged = true;
  right.is_merged = true;
  if (kind != JoinKind::kFull) {
    return {.name = left.name, .read = kind == JoinKind::kRight ? right.read : left.read};
  }
  return {.name = left.name, .read = [left = left.read, right = right.read] {
            return Coalesce(TermList(left(), right()));
          }};
}

ScopeColumn& UsingColumn(std::span<ScopeColumn> side, const std::string& name) {
  const ScopeColumn* column = FindColumn(side, {&name, 1});
  if (column == nullptr) FailUnknownColumn({&name, 1}, "USING");
  return side[column - side.data()];
}

class FromLowering {
 public:
  explicit FromLowering(const Surroundings& surroundings)
      : surroundings_(surroundings), context_(surroundings.context) {}

  Input Lower(const ast::TableRef& table) {
    const Context::Step step(context_);
    return std::visit(*this, table.node);
  }

  Input operator()(const ast::NamedTable& table) {
    const std::string& name = table.alias.empty() ? table.name.name : table.alias;
    if (const CteBinding* cte = FindCte(table.name)) {
      if (!table.partitions.empty() || !table.tablets.empty()) {
        Fail(ErrorCode::kInvalidArgument, "'{}' is a CTE, and has no partitions or tablets.",
             table.name.name);
      }
      return Derive(LowerQuery(*cte->syntax.query, cte->surroundings), name,
                    cte->syntax.column_names);
    }
    context_.CountRelation();
    ScanSource& source = context_.OpenTable(table.name);
    if (table.partitions_are_temporary) source.table = WithTemporaryPartitions(*source.table);
    source.subset = TableSubset::Of(*source.table, table.partitions, table.tablets);
    const std::string alias = context_.NewAlias();
    Input input{.node = ScanNode(source, alias)};
    const auto add = [&](const ColumnSchema& column) {
      input.columns.push_back(
          {.name = column.name,
           .read = [&source, &column, alias] { return ReadStored(source, column, alias); },
           .is_hidden = column.is_hidden && !source.shows_hidden});
    };
    source.shows_hidden =
        source.table->schema->delete_sign_column && context_.shows_hidden_columns();
    for (const ColumnSchema& column : source.table->schema->columns) add(column);
    if (context_.changes_rows()) add(RowIdColumn());
    return Name(std::move(input), source.database, name);
  }

  Input operator()(const ast::DerivedTable& table) {
    return Derive(LowerQuery(*table.query, surroundings_), table.alias, table.column_names);
  }

  Input operator()(const ast::TableFunction& function) {
    if (function.name != "numbers") {
      Fail(ErrorCode::kUnknownFunction, "Unknown table function '{}'.", function.name);
    }
    int64_t count = 0;
    if (function.properties.size() != 1 || function.properties[0].key != "number" ||
        !absl::SimpleAtoi(function.properties[0].value, &count) || count < 0) {
      Fail(ErrorCode::kInvalidArgument,
           R"(numbers takes a count of rows and nothing else: numbers("number" = "10").)");
    }
    context_.CountRelation();
    const std::string alias = context_.NewAlias();
    const std::string column = ColumnName("number", 0);
    Input input{.node = FunctionTable("range", duckdb::Value::BIGINT(count), alias)};
    input.node->column_name_alias = {column};
    input.columns.push_back(
        {.name = "number", .read = [=] { return Term(ColumnNode(alias, column), kBigInt); }});
    return Name(std::move(input), "", function.alias.empty() ? function.name : function.alias);
  }

  Input operator()(const ast::Join& join) {
    Input left = Lower(*join.left);
    Input right = Lower(*join.right);
    if (join.kind == JoinKind::kRightSemi || join.kind == JoinKind::kRightAnti) {
      std::swap(left, right);
    }
    auto node = duckdb::make_uniq<duckdb::JoinRef>(
        join.kind == JoinKind::kCross ? duckdb::JoinRefType::CROSS : duckdb::JoinRefType::REGULAR);
    node->type = NativeJoinType(join.kind);
    node->left = std::move(left.node);
    node->right = std::move(right.node);
    const bool keeps_right =
        node->type != duckdb::JoinType::SEMI && node->type != duckdb::JoinType::ANTI;

    std::vector<ScopeColumn> columns;
    Nodes conditions;
    for (const std::string& name : join.using_columns) {
      ScopeColumn& on_left = UsingColumn(left.columns, name);
      ScopeColumn& on_right = UsingColumn(right.columns, name);
      conditions.push_back(Compare(ast::Binary::Op::kEqual, on_left.read(), on_right.read()).node);
      if (keeps_right) columns.push_back(Merge(on_left, on_right, join.kind));
    }
    std::ranges::move(left.columns, std::back_inserter(columns));
    std::ranges::move(right.columns, std::back_inserter(columns));
    if (join.on) {
      const Scope scope{.surroundings = surroundings_, .columns = columns};
      conditions.push_back(AsCondition(ExpressionLowering(scope, {.name = "ON"}).Lower(*join.on)));
    }
    if (!conditions.empty()) {
      node->condition =
          ConjunctionNode(duckdb::ExpressionType::CONJUNCTION_AND, std::move(conditions));
    }
    if (!keeps_right) columns.resize(left.columns.size());
    return {std::move(node), std::move(columns)};
  }

 private:
  const CteBinding* FindCte(const ast::TableName& table) const {
    const CteBinding* cte = table.database.empty() ? surroundings_.cte : nullptr;
    while (cte != nullptr && cte->syntax.name != table.name) cte = cte->surroundings.cte;
    return cte;
  }

  Input Derive(Relation relation, std::string_view name,
               std::span<const std::string> column_names) {
    if (!column_names.empty() && column_names.size() != relation.columns.size()) {
      Fail(ErrorCode::kInvalidArgument, "'{}' names {} columns, but its query has {}.", name,
           column_names.size(), relation.columns.size());
    }
    for (size_t i = 0; i < column_names.size(); ++i) relation.columns[i].name = column_names[i];
    return Name(AsInput(std::move(relation), context_), "", name);
  }

  Input Name(Input input, std::string_view database, std::string_view table) {
    if (!names_.emplace(database, table).second) {
      Fail(ErrorCode::kAmbiguousName, "Not unique table/alias: '{}'. Give each its own alias.",
           table);
    }
    if (names_.size() > kMaxJoinedTables) {
      Fail(ErrorCode::kLimitExceeded, "A FROM clause may join at most {} tables. Split the query.",
           kMaxJoinedTables);
    }
    for (ScopeColumn& column : input.columns) {
      column.database = database;
      column.table = table;
    }
    return input;
  }

  const Surroundings& surroundings_;
  Context& context_;
  std::set<std::pair<std::string_view, std::string_view>> names_;
};

}  // namespace

Input LowerFrom(const ast::TableRef* from, const Surroundings& surroundings) {
  if (from == nullptr) return {.node = duckdb::make_uniq<duckdb::EmptyTableRef>()};
  return FromLowering(surroundings).Lower(*from);
}

}  // namespace thetis::query
