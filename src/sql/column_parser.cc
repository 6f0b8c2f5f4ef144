#include "sql/column_parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "sql/model_keywords.h"
#include "sql/query_parser.h"
#include "sql/type_parser.h"
#include "types/sketch.h"

namespace thetis {
namespace {

ast::VariantField ParseVariantField(TokenStream& tokens) {
  ast::VariantField field{.is_glob =
                              tokens.Accept("MATCH_NAME_GLOB") || !tokens.Accept("MATCH_NAME")};
  field.pattern = tokens.ExpectString("a path");
  tokens.Expect(":");
  field.type = ParseType(tokens);
  field.comment = AcceptComment(tokens);
  return field;
}

// After VARIANT<.
void ParseVariantTemplate(TokenStream& tokens, ast::ColumnDefinition& column) {
  while (!tokens.At("PROPERTIES")) {
    column.variant_fields.push_back(ParseVariantField(tokens));
    if (tokens.Accept(">")) return;
    if (!tokens.Accept(",")) tokens.FailExpected("',' or '>'");
  }
  tokens.Take();
  column.variant_properties = tokens.ExpectProperties();
  tokens.Expect(">");
}

// After CURRENT_TIMESTAMP.
ast::Now ParseTimestampScale(TokenStream& tokens) {
  ast::Now now;
  if (!tokens.Accept("( )") && tokens.Accept("(")) {
    now.scale = tokens.ExpectInteger("the digits of a second", 0, kMaxDateTimeScale);
    tokens.Expect(")");
  }
  return now;
}

void ParseDefault(TokenStream& tokens, ast::ColumnDefinition& column) {
  if (tokens.AcceptAny({"CURRENT_DATE ( )", "CURRENT_DATE"})) {
    column.default_now = {.is_date = true};
  } else if (tokens.Accept("CURRENT_TIMESTAMP")) {
    column.default_now = ParseTimestampScale(tokens);
  } else if (tokens.Accept("BITMAP_EMPTY")) {
    if (column.type.id != TypeId::kBitmap)
      tokens.FailSyntax("only a BITMAP can default to BITMAP_EMPTY");
    column.default_value = {.kind = ast::Literal::Kind::kString,
                            .value = std::string(kEmptySketch)};
  } else if (tokens.Accept("PI")) {
    column.default_value = {.kind = ast::Literal::Kind::kString, .value = "3.141592653589793"};
  } else if (tokens.Accept("E")) {
    column.default_value = {.kind = ast::Literal::Kind::kString, .value = "2.718281828459045"};
  } else {
    column.default_value = QueryParser(tokens).AcceptLiteral();
    if (!column.default_value) tokens.FailExpected("a literal, CURRENT_DATE or CURRENT_TIMESTAMP");
  }
}

int64_t ParseAutoIncrementStart(TokenStream& tokens) {
  if (!tokens.Accept("(")) return 1;
  const uint64_t start = tokens.ExpectInteger("the first value", 0, INT64_MAX);
  tokens.Expect(")");
  return start;
}

std::string ParseGeneratedSql(TokenStream& tokens) {
  tokens.Expect("(");
  std::string sql(QueryParser(tokens).ParseExpr()->text);
  tokens.Expect(")");
  return sql;
}

bool AcceptAggregation(TokenStream& tokens, ast::ColumnDefinition& column) {
  tokens.Refuse({"QUANTILE_UNION", "GENERIC"});
  for (const auto& [aggregation, keyword] : kAggregationKeywords) {
    if (!tokens.Accept(keyword)) continue;
    column.aggregation = aggregation;
    return true;
  }
  return false;
}

// Returns what a message would call the clause, or nothing if none is next.
std::string_view AcceptClause(TokenStream& tokens, ast::ColumnDefinition& column) {
  tokens.Refuse({"PRIMARY KEY"});
  if (tokens.AtAny({"NOT NULL", "NULL"})) {
    column.nullable = !tokens.Accept("NOT");
    tokens.Take();
    return "NULL or NOT NULL";
  }
  if (tokens.Accept("KEY")) {
    column.is_key = true;
    return "KEY";
  }
  if (tokens.AcceptAny({"GENERATED ALWAYS AS", "AS"})) {
    column.generated_sql = ParseGeneratedSql(tokens);
    return "expression";
  }
  if (tokens.Accept("AUTO_INCREMENT")) {
    column.auto_increment_start = ParseAutoIncrementStart(tokens);
    return "AUTO_INCREMENT";
  }
  if (tokens.Accept("DEFAULT")) {
    ParseDefault(tokens, column);
    return "DEFAULT";
  }
  if (tokens.Accept("ON UPDATE")) {
    tokens.Expect("CURRENT_TIMESTAMP");
    column.on_update = ParseTimestampScale(tokens);
    return "ON UPDATE";
  }
  if (tokens.At("COMMENT")) {
    column.comment = AcceptComment(tokens);
    return "COMMENT";
  }
  return AcceptAggregation(tokens, column) ? "aggregation" : "";
}

}  // namespace

ast::ColumnDefinition ParseColumnDefinition(TokenStream& tokens) {
  ast::ColumnDefinition column{.name = tokens.ExpectName("a column name"),
                               .type = ParseType(tokens)};
  if (column.type.is_variant() && tokens.Accept("<")) ParseVariantTemplate(tokens, column);
  std::vector<std::string_view> seen;
  for (std::string_view clause; !(clause = AcceptClause(tokens, column)).empty();) {
    if (std::ranges::contains(seen, clause)) {
      tokens.FailSyntax(fmt::format("column '{}' has more than one {}", column.name, clause));
    }
    seen.push_back(clause);
  }
  return column;
}

std::string AcceptComment(TokenStream& tokens) {
  return tokens.AcceptAny({"COMMENT =", "COMMENT"}) ? tokens.ExpectString("a comment") : "";
}

}  // namespace thetis
