#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sql/ast.h"
#include "sql/token_stream.h"

namespace thetis {

// Parses queries and expressions, which contain each other, by recursive descent. A Continue method
// is given its first operand, for where only the text after that tells which rule applies.
class QueryParser {
 public:
  explicit QueryParser(TokenStream& tokens) : tokens_(tokens) {}

  ast::QueryPtr ParseQuery();
  ast::ExprPtr ParseExpr();
  ast::ExprPtr ParseExprOrDefault();
  std::optional<ast::Literal> AcceptLiteral();
  // After @@.
  ast::SystemVariable ParseSystemVariable();
  // The parts of a query that writes have too.
  std::vector<ast::Cte> AcceptWith();
  ast::TableRefPtr ParseFrom();
  void AcceptPartitions(ast::NamedTable& table);
  ast::ColumnRef ParseColumnRef();

  // Loosest first.
  enum class Precedence : uint8_t {
    kOr,
    kXor,
    kAnd,
    kNot,
    kComparison,
    kBitOr,
    kBitAnd,
    kSum,
    kProduct,
    kBitXor,
    kUnary,
  };

 private:
  // One level of the tree, while it is being parsed. Keeps both the parser's recursion and the
  // height of the tree within kMaxSqlDepth.
  class Level {
   public:
    explicit Level(QueryParser& parser);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level();

   private:
    QueryParser& parser_;
    size_t outer_deepest_;
  };

  // Notes that all that the innermost Level has parsed is about to go under a new node, as a+b does
  // in a+b+c. Such chains grow the tree without recursion.
  void PushDown();

  // A node whose text runs from `start` to the last token consumed.
  template <typename Node>
  ast::ExprPtr MakeExpr(const char* start, Node node) const {
    return std::make_unique<ast::Expr>(std::move(node), tokens_.TextSince(start));
  }

  // query_parser.cc
  bool AtQuery() const;
  bool AtQueryContinuation() const;
  ast::QueryPtr ParseParenthesizedQuery();
  ast::Cte ParseCte();
  ast::QueryPtr ParseQueryOperand();
  ast::QueryPtr ContinueQuery(ast::QueryPtr first);
  ast::QueryPtr ContinueIntersections(ast::QueryPtr left);
  bool ParseSetQuantifier();
  std::vector<ast::OrderItem> AcceptOrderBy();
  void ParseLimit(ast::Query& query);
  ast::Select ParseSelect();
  ast::SelectItem ParseSelectItem();
  bool AtStar() const;
  ast::Star ParseStar();
  ast::TableRefPtr ContinueFrom(ast::TableRefPtr first);
  ast::TableRefPtr ContinueJoins(ast::TableRefPtr left);
  ast::TableRefPtr ParseTable();
  ast::TableRefPtr ParseParenthesizedTable();
  ast::TableRefPtr NameDerivedTable(ast::TableRefPtr table);

  // expression_parser.cc
  ast::ExprPtr ParseExpr(Precedence loosest);
  std::vector<ast::ExprPtr> ParseExprList();
  ast::ExprPtr ParsePrefixed(Precedence loosest);
  ast::ExprPtr ContinueLogical(ast::ExprPtr first, ast::Logical::Op op);
  ast::ExprPtr ContinuePredicate(ast::ExprPtr operand);
  ast::ExprPtr ContinueIs(ast::ExprPtr operand);
  ast::ExprPtr ContinueIn(ast::ExprPtr operand, bool negated);
  ast::ExprPtr ParsePrimary();
  ast::ExprPtr ParseInParentheses();
  ast::QueryPtr ParseSubquery(std::invocable auto parse);
  ast::ExprPtr ParseWord();
  ast::Case ParseCase();

  // nested_parser.cc
  ast::ExprPtr ContinueAccess(ast::ExprPtr base);
  ast::Call ParseArrayLiteral();
  ast::Call ParseMapOrStructLiteral();

  // call_parser.cc
  ast::ExprPtr ParseCall();
  ast::Cast ParseCast(std::string_view separator, bool is_try);
  ast::Interval ParseInterval();
  void ParseArguments(ast::Call& call);
  void ParseExtractArguments(ast::Call& call);
  void ParseTrimArguments(ast::Call& call);
  ast::Window ParseWindow();
  ast::FrameBound ParseFrameBound();

  TokenStream& tokens_;
  size_t depth_ = 0;    // Of the innermost Level.
  size_t deepest_ = 0;  // Of any node that the innermost Level has parsed.
  size_t subquery_depth_ = 0;
};

}  // namespace thetis
