#include "sql/alter_table_parser.h"

#include <absl/strings/match.h>

#include <utility>

#include "sql/column_parser.h"
#include "sql/partition_parser.h"

namespace thetis {
namespace {

std::string ExpectColumnName(TokenStream& tokens) { return tokens.ExpectName("a column name"); }

std::optional<ast::ColumnPosition> AcceptPosition(TokenStream& tokens) {
  if (tokens.Accept("FIRST")) return ast::ColumnPosition{};
  if (tokens.Accept("AFTER")) return ast::ColumnPosition{.after = ExpectColumnName(tokens)};
  return std::nullopt;
}

ast::AddColumns ParseAddColumns(TokenStream& tokens) {
  if (!tokens.Accept("(")) {
    return {.columns = {ParseColumnDefinition(tokens)}, .position = AcceptPosition(tokens)};
  }
  ast::AddColumns add{.columns = tokens.ExpectList([&] { return ParseColumnDefinition(tokens); })};
  if (!tokens.Accept(")")) tokens.FailExpected("',' or ')'");
  return add;
}

ast::AlterClause ParseModifyColumn(TokenStream& tokens) {
  if (absl::EqualsIgnoreCase(tokens.Peek().text, "COMMENT")) {
    return ast::ModifyColumnComment{.name = ExpectColumnName(tokens),
                                    .comment = AcceptComment(tokens)};
  }
  return ast::ModifyColumn{.column = ParseColumnDefinition(tokens),
                           .position = AcceptPosition(tokens)};
}

ast::RenameColumn ParseRenameColumn(TokenStream& tokens) {
  ast::RenameColumn rename{.name = ExpectColumnName(tokens)};
  tokens.Accept("TO");
  rename.new_name = ExpectColumnName(tokens);
  return rename;
}

std::optional<ast::AlterClause> AcceptColumnClause(TokenStream& tokens) {
  if (tokens.Accept("ADD COLUMN")) return ParseAddColumns(tokens);
  if (tokens.Accept("DROP COLUMN")) return ast::DropColumn{.name = ExpectColumnName(tokens)};
  if (tokens.Accept("RENAME COLUMN")) return ParseRenameColumn(tokens);
  if (tokens.Accept("MODIFY COLUMN")) return ParseModifyColumn(tokens);
  if (tokens.Accept("ORDER BY")) return ast::ReorderColumns{.names = tokens.ExpectColumnNames()};
  return std::nullopt;
}

ast::EnableFeature ParseEnableFeature(TokenStream& tokens) {
  ast::EnableFeature enable{.name = tokens.ExpectString("a feature")};
  if (tokens.Accept("WITH PROPERTIES")) enable.properties = tokens.ExpectProperties();
  return enable;
}

ast::AlterClause ParseClause(TokenStream& tokens) {
  if (std::optional<ast::AlterClause> clause = AcceptColumnClause(tokens)) {
    if (tokens.AtAny({"TO", "IN", "FROM"})) tokens.FailUnsupported("Changing a rollup");
    if (tokens.At("PROPERTIES")) tokens.FailUnsupported("PROPERTIES of a change to columns");
    return *std::move(clause);
  }
  if (AtPartitionClause(tokens)) FailMixedClauses(tokens);
  tokens.Refuse({"ADD INDEX", "DROP INDEX", "ADD ROLLUP", "DROP ROLLUP", "RENAME ROLLUP",
                 "ADD CONSTRAINT", "DROP CONSTRAINT", "MODIFY ENGINE", "SET STATS"});
  if (tokens.AcceptAny({"RENAME TO", "RENAME"})) {
    return ast::RenameTable{.new_name = tokens.ExpectName("a table name")};
  }
  if (tokens.Accept("MODIFY COMMENT")) {
    return ast::ModifyTableComment{.comment = tokens.ExpectString("a comment")};
  }
  if (tokens.Accept("SET")) return ast::SetProperties{.properties = tokens.ExpectProperties()};
  if (tokens.Accept("ENABLE FEATURE")) return ParseEnableFeature(tokens);
  if (tokens.At("REPLACE WITH")) tokens.FailSyntax("REPLACE WITH TABLE must be the only clause");
  tokens.FailExpected("a change, such as ADD COLUMN, DROP COLUMN, MODIFY COLUMN, RENAME or SET");
}

}  // namespace

ast::Statement ParseAlterTable(TokenStream& tokens) {
  ast::TableName table = tokens.ExpectTableName();
  if (AtPartitionClause(tokens)) return ParseAlterPartitions(tokens, std::move(table));
  if (!tokens.Accept("REPLACE WITH TABLE")) {
    return ast::AlterTable{.table = std::move(table),
                           .clauses = tokens.ExpectList([&] { return ParseClause(tokens); })};
  }
  ast::ReplaceTable replace{.table = std::move(table),
                            .replacement = tokens.ExpectName("a table name")};
  if (tokens.Accept("PROPERTIES")) replace.properties = tokens.ExpectProperties();
  replace.force = tokens.Accept("FORCE");
  return replace;
}

}  // namespace thetis
