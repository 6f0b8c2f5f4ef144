#include "sql/row_choice_parser.h"

#include <utility>

#include "sql/query_parser.h"

namespace thetis {
namespace {

constexpr std::string_view kOtherCondition =
    "In SHOW, a condition other than a column compared with a literal";

std::optional<ast::Binary::Op> ParseComparison(TokenStream& tokens) {
  using enum ast::Binary::Op;
  for (const auto& [symbol, op] : {std::pair{"=", kEqual},
                                   {"!=", kNotEqual},
                                   {"<>", kNotEqual},
                                   {"<", kLess},
                                   {"<=", kLessOrEqual},
                                   {">", kGreater},
                                   {">=", kGreaterOrEqual}}) {
    if (tokens.Accept(symbol)) return op;
  }
  if (!tokens.Accept("LIKE")) tokens.FailUnsupported(kOtherCondition);
  return std::nullopt;
}

}  // namespace

ast::RowChoice ParseRowChoice(TokenStream& tokens) {
  ast::RowChoice choice;
  for (bool more = tokens.Accept("WHERE"); more; more = tokens.Accept("AND")) {
    if (!tokens.AtName()) tokens.FailUnsupported(kOtherCondition);
    ast::RowChoice::Condition condition{.column = tokens.ExpectName("a column name"),
                                        .comparison = ParseComparison(tokens)};
    const std::optional<ast::Literal> literal = QueryParser(tokens).AcceptLiteral();
    if (!literal || literal->kind == ast::Literal::Kind::kNull) {
      tokens.FailUnsupported(kOtherCondition);
    }
    condition.value = literal->value;
    choice.conditions.push_back(std::move(condition));
    if (tokens.At("OR")) tokens.FailUnsupported("In SHOW, OR");
  }
  if (tokens.Accept("ORDER BY")) {
    choice.order_by = tokens.ExpectList([&] {
      return ast::RowChoice::Order{.column = tokens.ExpectName("a column name"),
                                   .descending = !tokens.Accept("ASC") && tokens.Accept("DESC")};
    });
  }
  if (tokens.Accept("LIMIT")) {
    choice.limit = tokens.ExpectInteger("a row count");
    if (tokens.Accept(",")) {
      choice.offset = std::exchange(choice.limit, tokens.ExpectInteger("a row count"));
    } else if (tokens.Accept("OFFSET")) {
      choice.offset = tokens.ExpectInteger("a row count");
    }
  }
  return choice;
}

}  // namespace thetis
