#include "sql/write_parser.h"

#include <memory>
#include <utility>

#include "sql/query_parser.h"

namespace thetis {
namespace {

// Looks past a WITH clause, which may also start a query.
bool AtWithBeforeWrite(const TokenStream& start) {
  if (!start.At("WITH")) return false;
  TokenStream tokens = start;
  for (int depth = 0; !tokens.At(Token::Kind::kEnd);) {
    const std::string_view text = tokens.Take().text;
    if (text == "(") ++depth;
    if (text == ")" && --depth == 0 && !tokens.AtAny({",", "AS"})) break;
  }
  return tokens.AtAny({"INSERT", "UPDATE", "DELETE"});
}

class WriteParser {
 public:
  explicit WriteParser(TokenStream& tokens) : tokens_(tokens), queries_(tokens) {}

  std::optional<ast::Statement> Accept() {
    if (AtWithBeforeWrite(tokens_)) with_ = queries_.AcceptWith();
    if (tokens_.Accept("INSERT")) return ParseInsert();
    if (tokens_.Accept("UPDATE")) return ParseUpdate();
    if (tokens_.Accept("DELETE")) return ParseDelete();
    if (tokens_.AcceptAny({"BEGIN WORK", "BEGIN", "START TRANSACTION"})) {
      tokens_.Refuse({"READ ONLY", "WITH CONSISTENT SNAPSHOT"});
      tokens_.Accept("READ WRITE");
      return ast::Begin{.label = AcceptLabel()};
    }
    if (tokens_.AcceptAny({"COMMIT WORK", "COMMIT"})) return ast::Commit{};
    if (tokens_.At("ROLLBACK TO")) tokens_.FailUnsupported("ROLLBACK TO a savepoint");
    if (tokens_.AcceptAny({"ROLLBACK WORK", "ROLLBACK"})) return ast::Rollback{};
    return std::nullopt;
  }

 private:
  std::optional<std::string> AcceptLabel() {
    if (!tokens_.Accept("WITH LABEL")) return std::nullopt;
    return tokens_.ExpectName("a label");
  }

  ast::Insert ParseInsert() {
    if (tokens_.At("IGNORE")) tokens_.FailUnsupported("INSERT IGNORE");
    ast::Insert insert{.overwrites = tokens_.AcceptAny({"OVERWRITE TABLE", "OVERWRITE"})};
    if (!insert.overwrites && !tokens_.Accept("INTO")) tokens_.FailExpected("INTO or OVERWRITE");
    insert.target.name = tokens_.ExpectTableName();
    insert.overwrites_only_written =
        insert.overwrites && tokens_.AcceptAny({"PARTITION ( * )", "PARTITIONS ( * )"});
    if (!insert.overwrites_only_written) queries_.AcceptPartitions(insert.target);
    insert.label = AcceptLabel();
    if (tokens_.At("(") && !tokens_.AtAny({"( SELECT", "( WITH", "( ("})) {
      insert.columns = tokens_.ExpectColumnNames();
    }
    if (with_.empty() && tokens_.AcceptAny({"VALUES", "VALUE"})) {
      insert.source = tokens_.ExpectList([&] { return ParseRow(); });
    } else if (tokens_.AtAny({"SELECT", "WITH", "("})) {
      insert.source = UnderWith(queries_.ParseQuery());
    } else {
      tokens_.FailExpected(with_.empty() ? "VALUES or a query" : "a query");
    }
    tokens_.Refuse({"ON DUPLICATE KEY UPDATE"});
    return insert;
  }

  ast::Insert::Row ParseRow() {
    tokens_.Expect("(");
    ast::Insert::Row row = tokens_.ExpectList([&] { return queries_.ParseExprOrDefault(); });
    if (!tokens_.Accept(")")) tokens_.FailExpected("',' or ')'");
    return row;
  }

  ast::QueryPtr UnderWith(ast::QueryPtr query) {
    if (with_.empty()) return query;
    if (!query->with.empty()) {
      query = std::make_unique<ast::Query>(ast::Query{.body = std::move(query)});
    }
    query->with = std::move(with_);
    return query;
  }

  ast::Update ParseUpdate() {
    ast::NamedTable target = ParseTarget();
    tokens_.Expect("SET");
    auto assignments = tokens_.ExpectList([&] { return ParseAssignment(); });
    return {.rows = ParseMatchedRows(std::move(target), "FROM"),
            .assignments = std::move(assignments)};
  }

  ast::Update::Assignment ParseAssignment() {
    if (!tokens_.AtName()) tokens_.FailExpected("a column to set");
    ast::ColumnRef column = queries_.ParseColumnRef();
    if (tokens_.At("[")) tokens_.FailUnsupported("Setting a part of a column");
    tokens_.Expect("=");
    return {.column = std::move(column), .value = queries_.ParseExprOrDefault()};
  }

  ast::Delete ParseDelete() {
    tokens_.Expect("FROM");
    return {.rows = ParseMatchedRows(ParseTarget(), "USING")};
  }

  // Doris has had the partitions on either side of the alias.
  ast::NamedTable ParseTarget() {
    ast::NamedTable target{.name = tokens_.ExpectTableName()};
    for (const ast::Cte& cte : with_) {
      if (!target.name.database.empty() || cte.name != target.name.name) continue;
      tokens_.FailSyntax("a query of WITH has the name of the table to change");
    }
    queries_.AcceptPartitions(target);
    if (!tokens_.At("SET")) target.alias = tokens_.AcceptAlias().value_or("");
    if (target.partitions.empty()) queries_.AcceptPartitions(target);
    return target;
  }

  ast::MatchedRows ParseMatchedRows(ast::NamedTable target, std::string_view join_word) {
    ast::MatchedRows rows{.with = std::move(with_),
                          .from = std::make_unique<ast::TableRef>(std::move(target))};
    if (tokens_.Accept(join_word)) {
      rows.from = std::make_unique<ast::TableRef>(ast::Join{.kind = ast::Join::Kind::kCross,
                                                            .left = std::move(rows.from),
                                                            .right = queries_.ParseFrom()});
    }
    if (tokens_.Accept("WHERE")) rows.where = queries_.ParseExpr();
    if (tokens_.AtAny({"ORDER BY", "LIMIT"})) {
      tokens_.FailUnsupported("ORDER BY or LIMIT in an UPDATE or a DELETE");
    }
    return rows;
  }

  TokenStream& tokens_;
  QueryParser queries_;
  std::vector<ast::Cte> with_;
};

}  // namespace

std::optional<ast::Statement> AcceptWrite(TokenStream& tokens) {
  return WriteParser(tokens).Accept();
}

}  // namespace thetis
