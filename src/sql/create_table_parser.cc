#include "sql/create_table_parser.h"

#include <utility>

#include "sql/column_parser.h"
#include "sql/model_keywords.h"
#include "sql/partition_parser.h"
#include "sql/query_parser.h"

namespace thetis {
namespace {

// After the opening parenthesis.
std::vector<ast::ColumnDefinition> ParseColumns(TokenStream& tokens) {
  std::vector<ast::ColumnDefinition> columns;
  while (columns.empty() || (tokens.Accept(",") && !tokens.At(")"))) {
    // INDEX i (c), as against a column named so: index VARCHAR(10).
    if (tokens.At("INDEX") && tokens.Peek(2).text == "(" && !tokens.Peek(3).is_number()) {
      tokens.FailUnsupported("INDEX");
    }
    if (tokens.At("UNIQUE KEY")) tokens.FailSyntax("UNIQUE KEY goes after the list of columns");
    tokens.Refuse({"INDEX IF NOT EXISTS", "PRIMARY KEY", "FOREIGN KEY"});
    columns.push_back(ParseColumnDefinition(tokens));
  }
  if (!tokens.Accept(")")) tokens.FailExpected("',' or ')'");
  return columns;
}

std::optional<ast::Key> AcceptKey(TokenStream& tokens) {
  for (const auto& [model, keywords] : kModelKeywords) {
    if (tokens.Accept(keywords)) return ast::Key{model, tokens.ExpectColumnNames()};
  }
  return std::nullopt;
}

}  // namespace

ast::Statement ParseCreateTable(TokenStream& tokens) {
  ast::CreateTable create;
  create.if_not_exists = tokens.Accept("IF NOT EXISTS");
  create.table = tokens.ExpectTableName();
  if (tokens.Accept("LIKE")) {
    ast::TableName original = tokens.ExpectTableName();
    tokens.Refuse({"WITH ROLLUP"});
    return ast::CreateTableLike{.table = std::move(create.table),
                                .if_not_exists = create.if_not_exists,
                                .original = std::move(original)};
  }
  std::vector<std::string> column_names;
  if (tokens.At("(") && (tokens.Peek(2).text == "," || tokens.Peek(2).text == ")")) {
    column_names = tokens.ExpectColumnNames();
  } else if (tokens.Accept("(")) {
    create.columns = ParseColumns(tokens);
  }
  if (tokens.AcceptAny({"ENGINE =", "ENGINE"}) && !tokens.Accept("OLAP")) {
    tokens.FailUnsupported("An ENGINE other than OLAP");
  }
  create.key = AcceptKey(tokens);
  tokens.Refuse({"PRIMARY KEY", "ORDER BY", "CLUSTER BY"});
  create.comment = AcceptComment(tokens);
  create.partition_by = AcceptPartitionBy(tokens);
  if (tokens.Accept("DISTRIBUTED BY")) create.distribution = ParseDistribution(tokens);
  tokens.Refuse({"ROLLUP"});
  if (tokens.Accept("PROPERTIES")) create.properties = tokens.ExpectProperties();
  if (tokens.Accept("AS") || tokens.AtAny({"SELECT", "WITH"})) {
    if (!create.columns.empty()) {
      tokens.FailSyntax("CREATE TABLE ... AS takes its types from the query, so list only names");
    }
    return ast::CreateTableAs{.definition = std::move(create),
                              .column_names = std::move(column_names),
                              .query = QueryParser(tokens).ParseQuery()};
  }
  if (!column_names.empty()) tokens.FailExpected("AS and a query, or a type for each column");
  if (create.columns.empty()) tokens.FailExpected("the columns, in parentheses after the name");
  return create;
}

}  // namespace thetis
