#include "sql/parser.h"

#include <gmock/gmock.h>

#include <random>
#include <string>
#include <vector>

#include "base/error.h"

namespace thetis {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

template <typename T>
T Parse(std::string_view sql) {
  return std::get<T>(ParseStatement(sql));
}

const ast::Select& SelectOf(const ast::QueryPtr& query) {
  return std::get<ast::Select>(query->body);
}

// The message of the error, which must have this code.
std::string Failure(std::string_view sql, ErrorCode code) {
  try {
    ParseStatement(sql);
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), code) << error.what();
    return error.what();
  }
  ADD_FAILURE() << "accepted: " << Excerpt(sql);
  return "";
}

std::string Repeat(std::string_view text, size_t count) {
  std::string out;
  for (size_t i = 0; i < count; ++i) out += text;
  return out;
}

// The text of each operand of the outermost operator or call.
std::vector<std::string> Operands(const std::string& expression) {
  const std::string sql = "SELECT " + expression;
  const auto query = Parse<ast::QueryPtr>(sql);
  const ast::Expr& expr = *SelectOf(query).items[0].expr;
  EXPECT_EQ(expr.text, expression);
  std::vector<std::string> texts;
  const auto add = [&](const auto&... operands) { (texts.emplace_back(operands->text), ...); };
  if (const auto* node = expr.As<ast::Unary>()) add(node->operand);
  if (const auto* node = expr.As<ast::Binary>()) add(node->left, node->right);
  if (const auto* node = expr.As<ast::Is>()) add(node->operand);
  if (const auto* node = expr.As<ast::Between>()) add(node->operand, node->low, node->high);
  if (const auto* node = expr.As<ast::Subscript>()) add(node->base, node->index);
  if (const auto* node = expr.As<ast::Logical>()) std::ranges::for_each(node->operands, add);
  if (const auto* node = expr.As<ast::Call>()) {
    texts.push_back(node->name);
    std::ranges::for_each(node->arguments, add);
  }
  return texts;
}

TEST(Expressions, FollowMySqlPrecedence) {
  EXPECT_THAT(Operands("a - b - c * d"), ElementsAre("a - b", "c * d"));
  EXPECT_THAT(Operands("(a + b) DIV c ^ d"), ElementsAre("(a + b)", "c ^ d"));
  EXPECT_THAT(Operands("a OR b AND c || d XOR e"), ElementsAre("a", "b AND c", "d XOR e"));
  EXPECT_THAT(Operands("NOT a = b"), ElementsAre("a = b"));
  EXPECT_THAT(Operands("NOT a AND b"), ElementsAre("NOT a", "b"));
  EXPECT_THAT(Operands("!a = b | c & d"), ElementsAre("!a", "b | c & d"));
  EXPECT_THAT(Operands("a + 1 IS NOT NULL"), ElementsAre("a + 1"));
  EXPECT_THAT(Operands("a BETWEEN 1 AND 2 AND b"), ElementsAre("a BETWEEN 1 AND 2", "b"));
  EXPECT_THAT(Operands("-v['a'][1]"), ElementsAre("v['a'][1]"));
  EXPECT_THAT(Operands("v['a'][-1]"), ElementsAre("v['a']", "-1"));
  EXPECT_THAT(Operands("d + INTERVAL (q - 1) * 3 MONTH - INTERVAL 1 DAY"),
              ElementsAre("d + INTERVAL (q - 1) * 3 MONTH", "INTERVAL 1 DAY"));
}

TEST(Expressions, SpecialCallsBecomePlainOnes) {
  EXPECT_THAT(Operands("EXTRACT(YEAR FROM d)"), ElementsAre("year", "d"));
  EXPECT_THAT(Operands("SUBSTRING(s FROM 1 FOR 2)"), ElementsAre("substring", "s", "1", "2"));
  EXPECT_THAT(Operands("POSITION(a IN s)"), ElementsAre("locate", "a", "s"));
  EXPECT_THAT(Operands("TRIM(LEADING 'x' FROM s)"), ElementsAre("ltrim", "s", "'x'"));
  EXPECT_THAT(Operands("TRIM(BOTH FROM s)"), ElementsAre("trim", "s"));
  EXPECT_THAT(Operands("GROUP_CONCAT(x ORDER BY y SEPARATOR '-')"),
              ElementsAre("group_concat", "x", "'-'"));
  EXPECT_THAT(Operands("CURRENT_DATE"), ElementsAre("current_date"));
  EXPECT_THAT(Operands("LEFT(s, 1)"), ElementsAre("left", "s", "1"));
}

TEST(Queries, FewWordsAreReserved) {
  const auto query = Parse<ast::QueryPtr>(
      "SELECT timestamp, count value, data AS model, date, t.order, key 'k' FROM tables");
  EXPECT_EQ(SelectOf(query).items.size(), 6);
}

TEST(Queries, IntersectBindsTighterAndOrderByCoversAll) {
  const auto query = Parse<ast::QueryPtr>(
      "SELECT 1 UNION ALL SELECT 2 INTERSECT SELECT 3 ORDER BY 1 DESC LIMIT 4, 5");
  const auto& top = std::get<ast::SetOperation>(query->body);
  EXPECT_TRUE(top.all);
  EXPECT_EQ(std::get<ast::SetOperation>(top.right->body).op, ast::SetOperation::Op::kIntersect);
  EXPECT_FALSE(query->order_by[0].nulls_first);
  EXPECT_EQ(query->offset, 4);
  EXPECT_EQ(query->limit, 5);
}

TEST(Queries, OuterClausesDoNotReplaceInnerOnes) {
  const auto query = Parse<ast::QueryPtr>("(SELECT 1 LIMIT 5) LIMIT 9");
  EXPECT_EQ(query->limit, 9);
  EXPECT_EQ(std::get<ast::QueryPtr>(query->body)->limit, 5);
}

TEST(Queries, WhatParenthesesHoldShowsAfterThem) {
  const auto query = Parse<ast::QueryPtr>(
      "SELECT ((SELECT 1) + 1), ((SELECT 1) UNION SELECT 2), 1 IN ((SELECT 1)), 1 IN ((SELECT 1), "
      "2)"
      " FROM ((SELECT 1) a JOIN b ON x), ((SELECT 1) UNION (SELECT 2)) c");
  const ast::Select& select = SelectOf(query);
  EXPECT_TRUE(select.items[0].expr->As<ast::Binary>());
  EXPECT_TRUE(select.items[1].expr->As<ast::ScalarSubquery>());
  EXPECT_TRUE(select.items[2].expr->As<ast::InSubquery>());
  EXPECT_TRUE(select.items[3].expr->As<ast::InList>());
  const auto& from = std::get<ast::Join>(select.from->node);
  EXPECT_EQ(std::get<ast::Join>(from.left->node).kind, ast::Join::Kind::kInner);
  EXPECT_EQ(std::get<ast::DerivedTable>(from.right->node).alias, "c");
}

constexpr std::string_view kCreateTable = R"(
    CREATE TABLE IF NOT EXISTS d.t (
      ts DATETIME(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) COMMENT 'when',
      index VARCHAR(8) DEFAULT "a" NOT NULL,
      v VARIANT<'a*': DOUBLE, MATCH_NAME 'b': DECIMAL(5), properties('k' = 'v')>,
    ) ENGINE = OLAP DUPLICATE KEY (ts) COMMENT 'c' DISTRIBUTED BY HASH BUCKETS 16
    PROPERTIES ("replication_num" = "1"))";

TEST(Statements, CreateTable) {
  const auto create = Parse<ast::CreateTable>(kCreateTable);
  ASSERT_EQ(create.columns.size(), 3);
  EXPECT_EQ(create.columns[0].default_now->scale, 3);
  EXPECT_FALSE(create.columns[1].nullable);
  const ast::ColumnDefinition& variant = create.columns[2];
  EXPECT_TRUE(variant.variant_fields[0].is_glob);
  EXPECT_FALSE(variant.variant_fields[1].is_glob);
  EXPECT_EQ(variant.variant_fields[1].type.ToString(), "decimal(5,0)");
  EXPECT_EQ(variant.variant_properties[0].value, "v");
  EXPECT_EQ(create.distribution.value_or(ast::Distribution{}).bucket_count, 16);
}

TEST(Errors, GiveLineColumnAndText) {
  EXPECT_EQ(Failure("SELECT 1,\n  'é' + FROM t\nWHERE a", ErrorCode::kSyntax),
            "Syntax error at line 2, column 9, near 'FROM t': expected an expression.");
  EXPECT_THAT(Failure("SELECT (1", ErrorCode::kSyntax), HasSubstr("at the end of the statement"));
  EXPECT_THAT(Failure("SELECT 'a\\", ErrorCode::kSyntax), HasSubstr("never closed"));
  EXPECT_THAT(Failure("SELECT a’", ErrorCode::kSyntax), HasSubstr("curly quotes"));
  EXPECT_THAT(Failure("SELECT '\xFF'", ErrorCode::kSyntax), HasSubstr("UTF-8"));
}

TEST(Limits, CoverNestingAndChains) {
  const auto statements = [](size_t n) {
    return std::vector<std::string>{
        "SELECT " + Repeat("(", n) + "1" + Repeat(")", n),
        "SELECT " + Repeat("NOT ", n) + "a",
        "SELECT " + Repeat("f(", n) + Repeat(")", n),
        "SELECT a" + Repeat("+a", n),
        "SELECT a" + Repeat("['k']", n),
        "SELECT a" + Repeat(" IS NULL", n),
        "SELECT 1" + Repeat(" UNION SELECT 1", n),
        "SELECT 1" + Repeat(" INTERSECT SELECT 1", n),
        "SELECT 1 FROM t" + Repeat(" JOIN t", n),
        "SELECT 1 FROM t" + Repeat(", t", n),
        "SELECT 1 FROM " + Repeat("(", n) + "t" + Repeat(")", n),
        "WITH c AS (SELECT 1)" + Repeat(", c AS (SELECT 1)", n) + " SELECT 1",
        Repeat("(", n / 2) + "SELECT 1" + Repeat(")", n / 2),
    };
  };
  for (const std::string& sql : statements(kMaxSqlDepth - 10)) EXPECT_NO_THROW(ParseStatement(sql));
  for (const std::string& sql : statements(100'000)) Failure(sql, ErrorCode::kLimitExceeded);
}

TEST(Limits, SubqueriesInExpressions) {
  for (const char* opening :
       {"(SELECT ", "EXISTS (SELECT ", "1 IN (SELECT ", "((SELECT 1) UNION SELECT "}) {
    const auto nest = [&](size_t n) {
      return "SELECT " + Repeat(opening, n) + "1" + Repeat(")", n);
    };
    EXPECT_NO_THROW(ParseStatement(nest(kMaxSubqueryDepth - 1)));
    Failure(nest(kMaxSubqueryDepth + 1), ErrorCode::kLimitExceeded);
  }
}

TEST(Limits, ChainsWithinChainsAddUp) {
  const std::string chain = Repeat("+a", kMaxSqlDepth * 2 / 3);
  EXPECT_NO_THROW(ParseStatement("SELECT (a" + chain + ") + (a" + chain + ")"));
  Failure("SELECT (a" + chain + ")" + chain, ErrorCode::kLimitExceeded);
}

TEST(Limits, ListsAreFlat) {
  constexpr size_t kCount = 100'000;
  EXPECT_EQ(Operands("a" + Repeat(" OR a", kCount)).size(), kCount + 1);
  const std::string in = "SELECT a IN (1" + Repeat(",1", kCount) + ")";
  EXPECT_EQ(SelectOf(Parse<ast::QueryPtr>(in)).items[0].expr->As<ast::InList>()->items.size(),
            kCount + 1);
  const std::string insert = "INSERT INTO t VALUES (1)" + Repeat(",(1)", kCount);
  EXPECT_EQ(std::get<0>(Parse<ast::Insert>(insert).source).size(), kCount + 1);
}

TEST(Limits, NamesAndTokens) {
  EXPECT_NO_THROW(ParseStatement("USE " + Repeat("a", kMaxNameBytes)));
  Failure("USE " + Repeat("a", kMaxNameBytes + 1), ErrorCode::kLimitExceeded);
  Failure("USE a" + Repeat(";", kMaxSqlTokens), ErrorCode::kLimitExceeded);
}

TEST(Errors, DamagedStatementsGiveOnlyParseErrors) {
  constexpr std::string_view kQuery =
      "WITH c (a) AS (SELECT 1) SELECT t.* EXCEPT (b), CASE a WHEN 1 THEN -2.5e1 END, sum(v['k']) "
      "OVER (ORDER BY a ROWS 1 PRECEDING) /* c */ FROM (c) LEFT JOIN `t` USING (a) WHERE a NOT IN "
      "(SELECT CAST(@@x AS CHAR(2))) GROUP BY 1 LIMIT 1";
  constexpr unsigned kSeed = 7;
  std::mt19937 random(kSeed);
  for (const std::string_view whole : {kQuery, kCreateTable}) {
    ASSERT_NO_THROW(ParseStatement(whole));
    for (int i = 0; i < 5000; ++i) {
      std::string sql(whole.substr(0, random() % whole.size()));
      sql += whole.substr(random() % whole.size(), random() % whole.size());
      try {
        ParseStatement(sql);
      } catch (const Error& error) {
        EXPECT_THAT(error.what(), HasSubstr("line ")) << sql;
      }
    }
  }
}

std::vector<std::string_view> Split(std::string_view script) {
  std::vector<std::string_view> statements;
  while (!script.empty()) statements.push_back(TakeStatement(script));
  return statements;
}

TEST(TakeStatement, SplitsAtSemicolonsOutsideQuotesAndComments) {
  EXPECT_THAT(Split("a ';' /* ; */; b;; -- c"), ElementsAre("a ';' /* ; */", " b"));
  EXPECT_THAT(Split("a; 'b; c"), ElementsAre("a", " 'b; c"));
}

}  // namespace
}  // namespace thetis
