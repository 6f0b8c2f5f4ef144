// The syntax for making nested values and reaching into them. It all arrives as plain calls and
// subscripts.

#include <utility>

#include "sql/query_parser.h"

namespace thetis {

// base[index], base.name, base->'path' or base->>'path'
ast::ExprPtr QueryParser::ContinueAccess(ast::ExprPtr base) {
  const char* start = base->text.data();
  if (tokens_.Accept("[")) {
    ast::Subscript subscript{.base = std::move(base), .index = ParseExpr()};
    tokens_.Expect("]");
    return MakeExpr(start, std::move(subscript));
  }
  if (tokens_.At("->") && tokens_.Peek().kind != Token::Kind::kString) {
    tokens_.FailUnsupported("A lambda, or -> before anything but a JSON path in quotes,");
  }
  const std::string_view mark = tokens_.Take().text;
  const char* operand_start = tokens_.position();
  ast::Literal text{.kind = ast::Literal::Kind::kString,
                    .value = mark == "." ? tokens_.ExpectAnyName("a field name")
                                         : tokens_.ExpectString("a JSON path")};
  ast::ExprPtr operand = MakeExpr(operand_start, std::move(text));
  if (mark == ".") {
    return MakeExpr(start, ast::Subscript{.base = std::move(base), .index = std::move(operand)});
  }
  ast::Call call{.name = mark == "->" ? "json_extract" : "json_extract_string"};
  call.arguments.push_back(std::move(base));
  call.arguments.push_back(std::move(operand));
  return MakeExpr(start, std::move(call));
}

// After '['.
ast::Call QueryParser::ParseArrayLiteral() {
  ast::Call call{.name = "array"};
  if (!tokens_.At("]")) call.arguments = ParseExprList();
  tokens_.Expect("]");
  return call;
}

// After '{'. Pairs make a MAP, and single values a STRUCT.
ast::Call QueryParser::ParseMapOrStructLiteral() {
  ast::Call call{.name = "map"};
  if (tokens_.Accept("}")) return call;
  call.arguments.push_back(ParseExpr());
  const bool has_pairs = tokens_.At(":");
  if (!has_pairs) call.name = "struct";
  while (true) {
    if (has_pairs) {
      tokens_.Expect(":");
      call.arguments.push_back(ParseExpr());
    }
    if (!tokens_.Accept(",")) break;
    call.arguments.push_back(ParseExpr());
  }
  tokens_.Expect("}");
  return call;
}

}  // namespace thetis
