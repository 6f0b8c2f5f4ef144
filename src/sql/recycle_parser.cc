#include "sql/recycle_parser.h"

#include <absl/strings/match.h>

#include <utility>

namespace thetis {
namespace {

std::optional<std::string> AcceptNewName(TokenStream& tokens) {
  if (!tokens.Accept("AS")) return std::nullopt;
  return tokens.ExpectName("a new name");
}

ast::Recovery ParseRecovery(std::string name, TokenStream& tokens) {
  ast::Recovery recovery{.name = std::move(name)};
  if (tokens.current().is_number()) recovery.id = tokens.ExpectInteger("an id");
  recovery.new_name = AcceptNewName(tokens);
  return recovery;
}

ast::RecoverPartition ParseRecoverPartition(TokenStream& tokens) {
  ast::RecoverPartition recover{.what =
                                    ParseRecovery(tokens.ExpectName("a partition name"), tokens)};
  tokens.Expect("FROM");
  recover.table = tokens.ExpectTableName();
  // Doris's manual puts it in either place.
  if (!recover.what.new_name) recover.what.new_name = AcceptNewName(tokens);
  return recover;
}

ast::EraseRecycled::Column ParseIdColumn(TokenStream& tokens) {
  using enum ast::EraseRecycled::Column;
  const std::string_view text = tokens.current().text;
  const std::string name = tokens.At(Token::Kind::kString) ? Unquote(text) : std::string(text);
  for (const auto& [column, spelling] :
       {std::pair{kDbId, "DbId"}, {kTableId, "TableId"}, {kPartitionId, "PartitionId"}}) {
    if (!absl::EqualsIgnoreCase(name, spelling)) continue;
    tokens.Take();
    return column;
  }
  tokens.FailExpected("'DbId', 'TableId' or 'PartitionId'");
}

}  // namespace

ast::Statement ParseRecover(TokenStream& tokens) {
  if (tokens.Accept("PARTITION")) return ParseRecoverPartition(tokens);
  if (tokens.Accept("TABLE")) {
    ast::TableName table = tokens.ExpectTableName();
    return ast::RecoverTable{.database = std::move(table.database),
                             .what = ParseRecovery(std::move(table.name), tokens)};
  }
  if (!tokens.AcceptAny({"DATABASE", "SCHEMA"}))
    tokens.FailExpected("DATABASE, TABLE or PARTITION");
  return ast::RecoverDatabase{.what = ParseRecovery(tokens.ExpectName("a database name"), tokens)};
}

ast::EraseRecycled ParseEraseRecycled(TokenStream& tokens) {
  tokens.Expect("WHERE");
  ast::EraseRecycled erase{.column = ParseIdColumn(tokens)};
  tokens.Expect("=");
  erase.id = tokens.ExpectInteger("an id");
  return erase;
}

}  // namespace thetis
