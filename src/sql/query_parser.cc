#include "sql/query_parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "sql/limits.h"

namespace thetis {
namespace {

using JoinKind = ast::Join::Kind;

constexpr auto kJoins = std::to_array<std::pair<std::string_view, JoinKind>>({
    {"JOIN", JoinKind::kInner},
    {"INNER JOIN", JoinKind::kInner},
    {"CROSS JOIN", JoinKind::kInner},
    {"LEFT JOIN", JoinKind::kLeft},
    {"LEFT OUTER JOIN", JoinKind::kLeft},
    {"LEFT SEMI JOIN", JoinKind::kLeftSemi},
    {"LEFT ANTI JOIN", JoinKind::kLeftAnti},
    {"RIGHT JOIN", JoinKind::kRight},
    {"RIGHT OUTER JOIN", JoinKind::kRight},
    {"RIGHT SEMI JOIN", JoinKind::kRightSemi},
    {"RIGHT ANTI JOIN", JoinKind::kRightAnti},
    {"FULL JOIN", JoinKind::kFull},
    {"FULL OUTER JOIN", JoinKind::kFull},
});

std::optional<JoinKind> AcceptJoin(TokenStream& tokens) {
  tokens.Refuse({"NATURAL", "ASOF", "STRAIGHT_JOIN", "LATERAL VIEW", "TABLESAMPLE"});
  if (tokens.AtAny({"PARTITION", "TABLET ("})) {
    tokens.FailSyntax("PARTITION and then TABLET go directly after a table's name");
  }
  for (const auto& [phrase, kind] : kJoins) {
    if (tokens.Accept(phrase)) return kind;
  }
  return std::nullopt;
}

template <typename Body>
ast::QueryPtr MakeQuery(Body body) {
  return std::make_unique<ast::Query>(ast::Query{.body = std::move(body)});
}

template <typename Node>
ast::TableRefPtr MakeTable(Node node) {
  return std::make_unique<ast::TableRef>(std::move(node));
}

ast::DerivedTable* AsUnnamedDerivedTable(ast::TableRef& table) {
  auto* derived = std::get_if<ast::DerivedTable>(&table.node);
  return derived != nullptr && derived->alias.empty() ? derived : nullptr;
}

}  // namespace

QueryParser::Level::Level(QueryParser& parser)
    : parser_(parser), outer_deepest_(std::exchange(parser.deepest_, parser.depth_)) {
  parser_.PushDown();
  ++parser_.depth_;
}

QueryParser::Level::~Level() {
  --parser_.depth_;
  parser_.deepest_ = std::max(parser_.deepest_, outer_deepest_);
}

void QueryParser::PushDown() {
  if (++deepest_ <= kMaxSqlDepth) return;
  tokens_.FailLimit(
      fmt::format("The statement is nested more than {} levels deep, counting each operator, join "
                  "and UNION of a chain. Simplify or split it",
                  kMaxSqlDepth));
}

bool QueryParser::AtQuery() const { return tokens_.AtAny({"SELECT", "WITH"}); }

bool QueryParser::AtQueryContinuation() const {
  return tokens_.AtAny({"UNION", "INTERSECT", "EXCEPT", "MINUS", "ORDER", "LIMIT"});
}

std::vector<ast::Cte> QueryParser::AcceptWith() {
  tokens_.Refuse({"WITH RECURSIVE"});
  if (!tokens_.Accept("WITH")) return {};
  return tokens_.ExpectList([&] {
    // Each may read the one before it, so they nest once their names are resolved.
    PushDown();
    return ParseCte();
  });
}

ast::QueryPtr QueryParser::ParseQuery() {
  const Level level(*this);
  std::vector<ast::Cte> with = AcceptWith();
  ast::QueryPtr query = ContinueQuery(ParseQueryOperand());
  if (!with.empty()) {
    if (!query->with.empty()) query = MakeQuery(std::move(query));
    query->with = std::move(with);
  }
  return query;
}

ast::QueryPtr QueryParser::ParseParenthesizedQuery() {
  tokens_.Expect("(");
  ast::QueryPtr query = ParseQuery();
  tokens_.Expect(")");
  return query;
}

ast::Cte QueryParser::ParseCte() {
  ast::Cte cte{.name = tokens_.ExpectName("a name for the query")};
  if (tokens_.At("(")) cte.column_names = tokens_.ExpectColumnNames();
  tokens_.Expect("AS");
  cte.query = ParseParenthesizedQuery();
  return cte;
}

ast::QueryPtr QueryParser::ParseQueryOperand() {
  const Level level(*this);
  return tokens_.At("(") ? ParseParenthesizedQuery() : MakeQuery(ParseSelect());
}

ast::QueryPtr QueryParser::ContinueQuery(ast::QueryPtr first) {
  using Op = ast::SetOperation::Op;
  ast::QueryPtr query = ContinueIntersections(std::move(first));
  while (tokens_.AtAny({"UNION", "EXCEPT", "MINUS"})) {
    PushDown();
    ast::SetOperation operation{.op = tokens_.At("UNION") ? Op::kUnion : Op::kExcept};
    tokens_.Take();
    operation.all = ParseSetQuantifier();
    operation.left = std::move(query);
    const Level right(*this);
    operation.right = ContinueIntersections(ParseQueryOperand());
    query = MakeQuery(std::move(operation));
  }
  if (tokens_.AtAny({"ORDER", "LIMIT"})) {
    if (!query->with.empty() || !query->order_by.empty() || query->limit) {
      PushDown();
      query = MakeQuery(std::move(query));
    }
    query->order_by = AcceptOrderBy();
    if (tokens_.Accept("LIMIT")) ParseLimit(*query);
  }
  tokens_.Refuse({"INTO OUTFILE", "FOR UPDATE"});
  return query;
}

ast::QueryPtr QueryParser::ContinueIntersections(ast::QueryPtr left) {
  while (tokens_.Accept("INTERSECT")) {
    PushDown();
    left = MakeQuery(ast::SetOperation{.op = ast::SetOperation::Op::kIntersect,
                                       .all = ParseSetQuantifier(),
                                       .left = std::move(left),
                                       .right = ParseQueryOperand()});
  }
  return left;
}

bool QueryParser::ParseSetQuantifier() {
  return !tokens_.Accept("DISTINCT") && tokens_.Accept("ALL");
}

std::vector<ast::OrderItem> QueryParser::AcceptOrderBy() {
  if (!tokens_.Accept("ORDER")) return {};
  tokens_.Expect("BY");
  return tokens_.ExpectList([&] {
    ast::OrderItem item{.expr = ParseExpr()};
    item.descending = !tokens_.Accept("ASC") && tokens_.Accept("DESC");
    item.nulls_first =
        tokens_.Accept("NULLS FIRST") || (!tokens_.Accept("NULLS LAST") && !item.descending);
    return item;
  });
}

void QueryParser::ParseLimit(ast::Query& query) {
  uint64_t limit = tokens_.ExpectInteger("a row count");
  if (tokens_.Accept(",")) {
    query.offset = std::exchange(limit, tokens_.ExpectInteger("a row count"));
  } else if (tokens_.Accept("OFFSET")) {
    query.offset = tokens_.ExpectInteger("an offset");
  }
  query.limit = limit;
}

ast::Select QueryParser::ParseSelect() {
  tokens_.Expect("SELECT");
  ast::Select select{.distinct = !tokens_.Accept("ALL") && tokens_.Accept("DISTINCT")};
  select.items = tokens_.ExpectList([&] { return ParseSelectItem(); });
  if (!tokens_.Accept("FROM DUAL") && tokens_.Accept("FROM")) select.from = ParseFrom();
  if (tokens_.Accept("WHERE")) select.where = ParseExpr();
  if (tokens_.Accept("GROUP")) {
    tokens_.Expect("BY");
    tokens_.Refuse({"ROLLUP (", "CUBE (", "GROUPING SETS"});
    select.group_by = ParseExprList();
    tokens_.Refuse({"WITH ROLLUP"});
  }
  if (tokens_.Accept("HAVING")) select.having = ParseExpr();
  tokens_.Refuse({"QUALIFY", "WINDOW"});
  return select;
}

ast::SelectItem QueryParser::ParseSelectItem() {
  const char* start = tokens_.position();
  if (AtStar()) return {.expr = MakeExpr(start, ParseStar())};
  return {.expr = ParseExpr(), .alias = tokens_.AcceptAlias()};
}

bool QueryParser::AtStar() const {
  if (tokens_.At("*")) return true;
  if (tokens_.Peek(1).text != "." || !tokens_.AtName()) return false;
  return tokens_.Peek(2).text == "*" ||
         (tokens_.Peek(3).text == "." && tokens_.Peek(4).text == "*");
}

ast::Star QueryParser::ParseStar() {
  ast::Star star;
  while (!tokens_.Accept("*")) {
    star.qualifier.push_back(tokens_.ExpectAnyName("a table name"));
    tokens_.Expect(".");
  }
  if (tokens_.Accept("EXCEPT")) star.except = tokens_.ExpectColumnNames();
  tokens_.Refuse({"REPLACE ("});
  return star;
}

ast::TableRefPtr QueryParser::ParseFrom() {
  const Level level(*this);
  return ContinueFrom(ParseTable());
}

ast::TableRefPtr QueryParser::ContinueFrom(ast::TableRefPtr first) {
  ast::TableRefPtr left = ContinueJoins(std::move(first));
  while (tokens_.Accept(",")) {
    PushDown();
    const Level right(*this);
    left = MakeTable(ast::Join{
        .kind = JoinKind::kCross, .left = std::move(left), .right = ContinueJoins(ParseTable())});
  }
  return left;
}

ast::TableRefPtr QueryParser::ContinueJoins(ast::TableRefPtr left) {
  while (const std::optional<JoinKind> kind = AcceptJoin(tokens_)) {
    PushDown();
    if (tokens_.At("[")) tokens_.FailUnsupported("A join hint");
    ast::Join join{.kind = *kind, .left = std::move(left), .right = ParseTable()};
    if (tokens_.Accept("ON")) {
      join.on = ParseExpr();
    } else if (tokens_.Accept("USING")) {
      join.using_columns = tokens_.ExpectColumnNames();
    } else if (join.kind == JoinKind::kInner) {
      join.kind = JoinKind::kCross;
    } else {
      tokens_.FailExpected("ON or USING");
    }
    left = MakeTable(std::move(join));
  }
  return left;
}

ast::TableRefPtr QueryParser::ParseTable() {
  if (tokens_.At("(")) return NameDerivedTable(ParseParenthesizedTable());
  tokens_.Refuse({"LATERAL (", "UNNEST ("});
  ast::TableName name = tokens_.ExpectTableName();
  if (name.database.empty() && tokens_.At("(")) {
    return MakeTable(ast::TableFunction{.name = absl::AsciiStrToLower(name.name),
                                        .properties = tokens_.ExpectProperties(),
                                        .alias = tokens_.AcceptAlias().value_or("")});
  }
  ast::NamedTable table{.name = std::move(name)};
  AcceptPartitions(table);
  if (tokens_.Accept("TABLET (")) {
    table.tablets = tokens_.ExpectList([&] { return tokens_.ExpectInteger("a tablet id"); });
    tokens_.Expect(")");
  }
  table.alias = tokens_.AcceptAlias().value_or("");
  return MakeTable(std::move(table));
}

void QueryParser::AcceptPartitions(ast::NamedTable& table) {
  table.partitions_are_temporary = tokens_.AtAny({"TEMPORARY PARTITION", "TEMPORARY PARTITIONS"});
  if (table.partitions_are_temporary) tokens_.Take();
  if (!table.partitions_are_temporary && !tokens_.AtAny({"PARTITION", "PARTITIONS ("})) return;
  tokens_.Take();
  const auto name = [&] { return tokens_.ExpectName("a partition name"); };
  const bool is_list = tokens_.Accept("(");
  table.partitions = is_list ? tokens_.ExpectList(name) : std::vector{name()};
  if (is_list) tokens_.Expect(")");
}

// Gives joined tables, or a derived table that has no alias yet. Which one `((SELECT 1)` starts
// shows only after it: `((SELECT 1) a JOIN b)` or `((SELECT 1) UNION SELECT 2)`.
ast::TableRefPtr QueryParser::ParseParenthesizedTable() {
  const Level level(*this);
  tokens_.Expect("(");
  tokens_.Refuse({"VALUES"});
  ast::TableRefPtr table;
  if (AtQuery()) {
    table = MakeTable(ast::DerivedTable{.query = ParseQuery()});
  } else {
    table = tokens_.At("(") ? ParseParenthesizedTable() : ParseTable();
    ast::DerivedTable* derived = AsUnnamedDerivedTable(*table);
    if (derived != nullptr && (AtQueryContinuation() || tokens_.At(")"))) {
      derived->query = ContinueQuery(std::move(derived->query));
    } else {
      table = ContinueFrom(NameDerivedTable(std::move(table)));
    }
  }
  tokens_.Expect(")");
  return table;
}

ast::TableRefPtr QueryParser::NameDerivedTable(ast::TableRefPtr table) {
  if (ast::DerivedTable* derived = AsUnnamedDerivedTable(*table)) {
    derived->alias = tokens_.AcceptAlias().value_or("");
    if (derived->alias.empty()) tokens_.FailExpected("an alias, which every derived table needs");
    if (tokens_.At("(")) derived->column_names = tokens_.ExpectColumnNames();
  }
  return table;
}

}  // namespace thetis
