#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "sql/limits.h"
#include "sql/query_parser.h"

namespace thetis {
namespace {

using Precedence = QueryParser::Precedence;
using BinaryOp = ast::Binary::Op;
using LiteralKind = ast::Literal::Kind;

struct BinaryOperator {
  std::string_view spelling;
  BinaryOp op;
  Precedence precedence;
};

constexpr auto kBinaryOperators = std::to_array<BinaryOperator>({
    {"=", BinaryOp::kEqual, Precedence::kComparison},
    {"==", BinaryOp::kEqual, Precedence::kComparison},
    {"<>", BinaryOp::kNotEqual, Precedence::kComparison},
    {"!=", BinaryOp::kNotEqual, Precedence::kComparison},
    {"<", BinaryOp::kLess, Precedence::kComparison},
    {"<=", BinaryOp::kLessOrEqual, Precedence::kComparison},
    {">", BinaryOp::kGreater, Precedence::kComparison},
    {">=", BinaryOp::kGreaterOrEqual, Precedence::kComparison},
    {"<=>", BinaryOp::kNullSafeEqual, Precedence::kComparison},
    {"+", BinaryOp::kAdd, Precedence::kSum},
    {"-", BinaryOp::kSubtract, Precedence::kSum},
    {"*", BinaryOp::kMultiply, Precedence::kProduct},
    {"/", BinaryOp::kDivide, Precedence::kProduct},
    {"DIV", BinaryOp::kIntegerDivide, Precedence::kProduct},
    {"%", BinaryOp::kModulo, Precedence::kProduct},
    {"MOD", BinaryOp::kModulo, Precedence::kProduct},
    {"|", BinaryOp::kBitOr, Precedence::kBitOr},
    {"&", BinaryOp::kBitAnd, Precedence::kBitAnd},
    {"^", BinaryOp::kBitXor, Precedence::kBitXor},
    {"XOR", BinaryOp::kXor, Precedence::kXor},
});

const TokenStream::Phrases kAnd = {"AND", "&&"};
const TokenStream::Phrases kOr = {"OR", "||"};
const TokenStream::Phrases kPredicates = {"IS", "NOT", "IN", "BETWEEN", "LIKE", "REGEXP", "RLIKE"};

Precedence Tighter(Precedence precedence) {
  return static_cast<Precedence>(std::to_underlying(precedence) + 1);
}

const BinaryOperator* AcceptBinaryOperator(TokenStream& tokens, Precedence loosest) {
  const auto* found = std::ranges::find_if(kBinaryOperators, [&](const BinaryOperator& candidate) {
    return candidate.precedence >= loosest && tokens.Accept(candidate.spelling);
  });
  return found == kBinaryOperators.end() ? nullptr : found;
}

void RefuseOperators(const TokenStream& tokens) {
  tokens.Refuse({"MATCH", "MATCH_ANY", "MATCH_ALL", "MATCH_PHRASE", "MATCH_PHRASE_PREFIX",
                 "MATCH_PHRASE_EDGE", "MATCH_REGEXP", "COLLATE"});
}

ast::Literal TakeNumber(TokenStream& tokens, std::string sign) {
  const Token token = tokens.Take();
  ast::Literal literal{.kind = LiteralKind::kInteger, .value = std::move(sign += token.text)};
  if (token.kind == Token::Kind::kDecimal) literal.kind = LiteralKind::kDecimal;
  if (token.kind == Token::Kind::kDouble) literal.kind = LiteralKind::kDouble;
  return literal;
}

}  // namespace

ast::ExprPtr QueryParser::ParseExpr() { return ParseExpr(Precedence::kOr); }

ast::ExprPtr QueryParser::ParseExprOrDefault() {
  const char* start = tokens_.position();
  return tokens_.Accept("DEFAULT") ? MakeExpr(start, ast::Default{}) : ParseExpr();
}

std::vector<ast::ExprPtr> QueryParser::ParseExprList() {
  return tokens_.ExpectList([&] { return ParseExpr(); });
}

// Precedence climbing: reads operators no looser than `loosest`.
ast::ExprPtr QueryParser::ParseExpr(Precedence loosest) {
  const Level level(*this);
  const char* start = tokens_.position();
  ast::ExprPtr left = ParsePrefixed(loosest);
  while (!tokens_.At(",") && !tokens_.At(")")) {
    if (tokens_.AtAny({"[", ".", "->", "->>"})) {
      PushDown();
      left = ContinueAccess(std::move(left));
    } else if (const BinaryOperator* binary = AcceptBinaryOperator(tokens_, loosest)) {
      PushDown();
      tokens_.Refuse({"ANY (", "SOME (", "ALL ("});
      left = MakeExpr(start, ast::Binary{.op = binary->op,
                                         .left = std::move(left),
                                         .right = ParseExpr(Tighter(binary->precedence))});
    } else if (loosest <= Precedence::kComparison && tokens_.AtAny(kPredicates)) {
      PushDown();
      left = ContinuePredicate(std::move(left));
    } else if (loosest <= Precedence::kAnd && tokens_.AtAny(kAnd)) {
      PushDown();
      left = ContinueLogical(std::move(left), ast::Logical::Op::kAnd);
    } else if (loosest <= Precedence::kOr && tokens_.AtAny(kOr)) {
      PushDown();
      left = ContinueLogical(std::move(left), ast::Logical::Op::kOr);
    } else {
      RefuseOperators(tokens_);
      break;
    }
  }
  return left;
}

ast::ExprPtr QueryParser::ParsePrefixed(Precedence loosest) {
  using Op = ast::Unary::Op;
  const char* start = tokens_.position();
  if (std::optional<ast::Literal> literal = AcceptLiteral()) {
    return MakeExpr(start, std::move(*literal));
  }
  const auto apply = [&](Op op, Precedence precedence) {
    return MakeExpr(start, ast::Unary{.op = op, .operand = ParseExpr(precedence)});
  };
  if (tokens_.Accept("NOT")) return apply(Op::kNot, std::max(loosest, Precedence::kNot));
  if (tokens_.Accept("!")) return apply(Op::kNot, Precedence::kUnary);
  if (tokens_.Accept("-")) return apply(Op::kNegate, Precedence::kUnary);
  if (tokens_.Accept("~")) return apply(Op::kBitNot, Precedence::kUnary);
  // A plus sign and parentheses add text but no node.
  ast::ExprPtr expr = tokens_.Accept("+") ? ParseExpr(Precedence::kUnary) : ParsePrimary();
  expr->text = tokens_.TextSince(start);
  return expr;
}

std::optional<ast::Literal> QueryParser::AcceptLiteral() {
  if (tokens_.current().is_number()) return TakeNumber(tokens_, "");
  if (tokens_.At(Token::Kind::kString)) {
    return ast::Literal{.kind = LiteralKind::kString, .value = Unquote(tokens_.Take().text)};
  }
  if (tokens_.At("-") && tokens_.Peek().is_number()) {
    return TakeNumber(tokens_, std::string(tokens_.Take().text));
  }
  if (tokens_.Accept("NULL")) return ast::Literal{};
  if (tokens_.Accept("TRUE")) return ast::Literal{.kind = LiteralKind::kBoolean, .value = "1"};
  if (tokens_.Accept("FALSE")) return ast::Literal{.kind = LiteralKind::kBoolean, .value = "0"};
  if (tokens_.AtAny({"DATE", "TIMESTAMP"}) && tokens_.Peek().kind == Token::Kind::kString) {
    const LiteralKind kind = tokens_.At("DATE") ? LiteralKind::kDate : LiteralKind::kDateTime;
    tokens_.Take();
    return ast::Literal{.kind = kind, .value = Unquote(tokens_.Take().text)};
  }
  return std::nullopt;
}

ast::ExprPtr QueryParser::ContinueLogical(ast::ExprPtr first, ast::Logical::Op op) {
  const bool is_and = op == ast::Logical::Op::kAnd;
  const char* start = first->text.data();
  ast::Logical logical{.op = op};
  logical.operands.push_back(std::move(first));
  while (tokens_.AcceptAny(is_and ? kAnd : kOr)) {
    logical.operands.push_back(ParseExpr(Tighter(is_and ? Precedence::kAnd : Precedence::kOr)));
  }
  return MakeExpr(start, std::move(logical));
}

ast::ExprPtr QueryParser::ContinuePredicate(ast::ExprPtr operand) {
  const char* start = operand->text.data();
  const auto parse_argument = [&] { return ParseExpr(Tighter(Precedence::kComparison)); };
  if (tokens_.Accept("IS")) return ContinueIs(std::move(operand));
  const bool negated = tokens_.Accept("NOT");
  if (tokens_.Accept("IN")) return ContinueIn(std::move(operand), negated);
  if (tokens_.Accept("BETWEEN")) {
    ast::Between between{
        .operand = std::move(operand), .low = parse_argument(), .negated = negated};
    tokens_.Expect("AND");
    between.high = parse_argument();
    return MakeExpr(start, std::move(between));
  }
  if (tokens_.Accept("LIKE")) {
    ast::Like like{.operand = std::move(operand), .pattern = parse_argument(), .negated = negated};
    if (tokens_.Accept("ESCAPE")) like.escape = parse_argument();
    return MakeExpr(start, std::move(like));
  }
  RefuseOperators(tokens_);
  if (!tokens_.AcceptAny({"REGEXP", "RLIKE"})) tokens_.FailExpected("IN, BETWEEN, LIKE or REGEXP");
  return MakeExpr(
      start,
      ast::Regexp{.operand = std::move(operand), .pattern = parse_argument(), .negated = negated});
}

ast::ExprPtr QueryParser::ContinueIs(ast::ExprPtr operand) {
  const char* start = operand->text.data();
  ast::Is is{.operand = std::move(operand), .negated = tokens_.Accept("NOT")};
  if (tokens_.Accept("TRUE")) {
    is.test = ast::Is::Test::kTrue;
  } else if (tokens_.Accept("FALSE")) {
    is.test = ast::Is::Test::kFalse;
  } else if (!tokens_.Accept("NULL")) {
    tokens_.FailExpected("NULL, TRUE or FALSE");
  }
  return MakeExpr(start, std::move(is));
}

ast::ExprPtr QueryParser::ContinueIn(ast::ExprPtr operand, bool negated) {
  const char* start = operand->text.data();
  tokens_.Expect("(");
  std::vector<ast::ExprPtr> items;
  items.push_back(ParseInParentheses());
  while (tokens_.Accept(",")) items.push_back(ParseExpr());
  tokens_.Expect(")");
  auto* subquery = std::get_if<ast::ScalarSubquery>(&items.front()->node);
  if (subquery != nullptr && items.size() == 1) {
    return MakeExpr(start, ast::InSubquery{.operand = std::move(operand),
                                           .query = std::move(subquery->query),
                                           .negated = negated});
  }
  return MakeExpr(
      start,
      ast::InList{.operand = std::move(operand), .items = std::move(items), .negated = negated});
}

ast::ExprPtr QueryParser::ParsePrimary() {
  const char* start = tokens_.position();
  if (tokens_.Accept("(")) {
    ast::ExprPtr expr = ParseInParentheses();
    if (tokens_.At(",")) tokens_.FailUnsupported("A row of several values");
    tokens_.Expect(")");
    return expr;
  }
  if (tokens_.Accept("@@")) return MakeExpr(start, ParseSystemVariable());
  if (tokens_.At("@")) tokens_.FailUnsupported("A user variable");
  if (tokens_.At("?")) tokens_.FailUnsupported("A parameter marker");
  if (tokens_.Accept("[")) return MakeExpr(start, ParseArrayLiteral());
  if (tokens_.Accept("{")) return MakeExpr(start, ParseMapOrStructLiteral());
  return ParseWord();
}

ast::QueryPtr QueryParser::ParseSubquery(std::invocable auto parse) {
  if (++subquery_depth_ > kMaxSubqueryDepth) {
    tokens_.FailLimit(fmt::format(
        "Subqueries in expressions nest at most {} deep. Use joins or CTEs", kMaxSubqueryDepth));
  }
  ast::QueryPtr query = parse();
  --subquery_depth_;
  return query;
}

// An expression, or a query as a ScalarSubquery. Which one `(SELECT 1)` starts shows only after
// it: `(SELECT 1) + 1` or `(SELECT 1) UNION SELECT 2`.
ast::ExprPtr QueryParser::ParseInParentheses() {
  const char* start = tokens_.position();
  if (AtQuery()) {
    return MakeExpr(start, ast::ScalarSubquery{ParseSubquery([&] { return ParseQuery(); })});
  }
  ast::ExprPtr expr = ParseExpr();
  auto* subquery = std::get_if<ast::ScalarSubquery>(&expr->node);
  if (subquery != nullptr && AtQueryContinuation()) {
    subquery->query = ParseSubquery([&] { return ContinueQuery(std::move(subquery->query)); });
  }
  return expr;
}

ast::ExprPtr QueryParser::ParseWord() {
  const char* start = tokens_.position();
  if (tokens_.Accept("CASE")) return MakeExpr(start, ParseCase());
  if (tokens_.Accept("INTERVAL")) return MakeExpr(start, ParseInterval());
  if (tokens_.Accept("EXISTS")) {
    return MakeExpr(start, ast::Exists{ParseSubquery([&] { return ParseParenthesizedQuery(); })});
  }
  if (!tokens_.AtName()) tokens_.FailExpected("an expression");
  if (tokens_.Peek().text == "(") return ParseCall();
  if (tokens_.AtAny({"CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "CURRENT_USER",
                     "LOCALTIME", "LOCALTIMESTAMP"})) {
    return MakeExpr(start, ast::Call{.name = absl::AsciiStrToLower(tokens_.Take().text)});
  }
  return MakeExpr(start, ParseColumnRef());
}

ast::ColumnRef QueryParser::ParseColumnRef() {
  constexpr size_t kMaxParts = 3;
  ast::ColumnRef column;
  column.parts.push_back(tokens_.ExpectAnyName("a column name"));
  while (column.parts.size() < kMaxParts && tokens_.Accept(".")) {
    column.parts.push_back(tokens_.ExpectAnyName("a column name"));
  }
  return column;
}

ast::SystemVariable QueryParser::ParseSystemVariable() {
  const bool global = !tokens_.AcceptAny({"SESSION .", "LOCAL ."}) && tokens_.Accept("GLOBAL .");
  return {.name = absl::AsciiStrToLower(tokens_.ExpectAnyName("a variable")), .global = global};
}

ast::Case QueryParser::ParseCase() {
  ast::Case result;
  if (!tokens_.At("WHEN")) result.operand = ParseExpr();
  while (result.branches.empty() || tokens_.At("WHEN")) {
    tokens_.Expect("WHEN");
    ast::ExprPtr when = ParseExpr();
    tokens_.Expect("THEN");
    result.branches.push_back({.when = std::move(when), .then = ParseExpr()});
  }
  if (tokens_.Accept("ELSE")) result.otherwise = ParseExpr();
  tokens_.Expect("END");
  return result;
}

}  // namespace thetis
