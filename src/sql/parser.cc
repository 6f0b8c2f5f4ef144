#include "sql/parser.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <utility>

#include "base/error.h"
#include "sql/alter_table_parser.h"
#include "sql/create_table_parser.h"
#include "sql/partition_parser.h"
#include "sql/query_parser.h"
#include "sql/recycle_parser.h"
#include "sql/row_choice_parser.h"
#include "sql/token_stream.h"
#include "sql/write_parser.h"

namespace thetis {
namespace {

ast::ExprPtr MakeString(std::string value) {
  return std::make_unique<ast::Expr>(
      ast::Literal{.kind = ast::Literal::Kind::kString, .value = std::move(value)});
}

class StatementParser {
 public:
  explicit StatementParser(std::string_view sql) : tokens_(sql), queries_(tokens_) {}

  ast::Statement Parse() {
    while (tokens_.At(";")) tokens_.Take();
    ast::Statement statement = ParseBody();
    while (tokens_.At(";")) tokens_.Take();
    if (!tokens_.At(Token::Kind::kEnd)) tokens_.FailExpected("the end of the statement");
    return statement;
  }

 private:
  ast::Statement ParseBody() {
    if (auto write = AcceptWrite(tokens_)) return *std::move(write);
    if (AtQuery()) return queries_.ParseQuery();
    if (tokens_.Accept("EXPLAIN")) return ParseExplain();
    if (tokens_.AcceptAny({"DESC", "DESCRIBE"})) return ParseDescribe();
    if (tokens_.Accept("SHOW")) return ParseShow();
    if (tokens_.Accept("SET")) return ParseSet();
    if (tokens_.Accept("USE")) return ast::Use{.database = ParseDatabaseName()};
    if (tokens_.Accept("CREATE")) return ParseCreate();
    if (tokens_.Accept("DROP")) return ParseDrop();
    if (tokens_.Accept("ALTER TABLE")) return ParseAlterTable(tokens_);
    if (tokens_.Accept("TRUNCATE")) return ParseTruncate(tokens_);
    if (tokens_.Accept("RECOVER")) return ParseRecover(tokens_);
    if (tokens_.Accept("KILL")) return ParseKill();
    if (tokens_.Accept("ADMIN")) return ParseAdmin();
    if (tokens_.At(Token::Kind::kEnd)) return ast::Empty{};
    tokens_.Refuse({"MERGE", "REPLACE", "ALTER",   "RENAME",      "SAVEPOINT", "GRANT",   "REVOKE",
                    "LOAD",  "EXPORT",  "BACKUP",  "RESTORE",     "REFRESH",   "PAUSE",   "RESUME",
                    "STOP",  "CANCEL",  "ANALYZE", "BUILD INDEX", "SWITCH",    "PREPARE", "EXECUTE",
                    "LOCK",  "UNLOCK",  "CALL",    "SYNC",        "HELP"});
    tokens_.FailExpected("a statement, such as SELECT, INSERT, CREATE or SHOW");
  }

  bool AtQuery() const { return tokens_.AtAny({"SELECT", "WITH", "("}); }

  std::string ParseDatabaseName() {
    std::string name = tokens_.ExpectName("a database name");
    if (tokens_.At(".")) tokens_.FailUnsupported("A catalog name before the database");
    return name;
  }

  // Fails at the word after `verb`: as unsupported if it is one of Doris's `objects`.
  [[noreturn]] void FailObject(std::string_view verb, TokenStream::Phrases objects,
                               std::string_view expected) const {
    for (const std::string_view object : objects) {
      if (tokens_.At(object)) tokens_.FailUnsupported(fmt::format("{} {}", verb, object));
    }
    tokens_.FailExpected(expected);
  }

  [[noreturn]] void FailSchemaObject(std::string_view verb) const {
    FailObject(verb,
               {"VIEW", "OR REPLACE VIEW", "MATERIALIZED VIEW", "INDEX", "TEMPORARY TABLE",
                "EXTERNAL TABLE", "USER", "ROLE", "ROW POLICY", "ROUTINE LOAD", "CATALOG", "JOB",
                "FUNCTION", "REPOSITORY", "RESOURCE", "WORKLOAD GROUP", "SQL_BLOCK_RULE"},
               "DATABASE or TABLE");
  }

  ast::Statement ParseCreate() {
    if (tokens_.Accept("TABLE")) return ParseCreateTable(tokens_);
    if (!tokens_.AcceptAny({"DATABASE", "SCHEMA"})) FailSchemaObject("CREATE");
    ast::CreateDatabase create{.if_not_exists = tokens_.Accept("IF NOT EXISTS")};
    create.name = ParseDatabaseName();
    if (tokens_.At("PROPERTIES")) tokens_.FailUnsupported("PROPERTIES of a database");
    return create;
  }

  ast::Statement ParseDrop() {
    if (tokens_.Accept("CATALOG RECYCLE BIN")) return ParseEraseRecycled(tokens_);
    if (tokens_.Accept("TABLE")) {
      ast::DropTable drop{.if_exists = tokens_.Accept("IF EXISTS")};
      drop.table = tokens_.ExpectTableName();
      drop.force = tokens_.Accept("FORCE");
      return drop;
    }
    if (!tokens_.AcceptAny({"DATABASE", "SCHEMA"})) FailSchemaObject("DROP");
    ast::DropDatabase drop{.if_exists = tokens_.Accept("IF EXISTS")};
    drop.name = ParseDatabaseName();
    drop.force = tokens_.Accept("FORCE");
    return drop;
  }

  ast::Explain ParseExplain() {
    const bool analyze = tokens_.Accept("ANALYZE");
    if (!AtQuery()) {
      FailObject("EXPLAIN",
                 {"INSERT", "UPDATE", "DELETE", "VERBOSE", "GRAPH", "TREE", "PLAN", "PARSED",
                  "ANALYZED", "REWRITTEN", "LOGICAL", "OPTIMIZED", "PHYSICAL", "SHAPE", "MEMO"},
                 "a query");
    }
    return {.query = queries_.ParseQuery(), .analyze = analyze};
  }

  ast::Statement ParseDescribe() {
    if (AtQuery()) return ParseExplain();
    ast::ShowColumns show{.table = tokens_.ExpectTableName(), .is_describe = true};
    if (tokens_.At("ALL")) tokens_.FailUnsupported("DESC ... ALL");
    return show;
  }

  ast::Statement ParseShow() {
    const char* start = tokens_.position();
    if (tokens_.AcceptAny({"DATABASES", "SCHEMAS"})) return ast::ShowDatabases{.like = ParseLike()};
    if (std::optional<ast::Statement> show = AcceptPartitionShow(tokens_)) return *std::move(show);
    if (tokens_.Accept("WARNINGS")) return ast::ShowWarnings{};
    if (tokens_.Accept("CATALOG RECYCLE BIN"))
      return ast::ShowRecycleBin{.choice = ParseRowChoice(tokens_)};
    if (tokens_.Accept("ALTER TABLE COLUMN")) {
      return ast::ShowSchemaChanges{.database = AcceptFromDatabase().value_or(""),
                                    .choice = ParseRowChoice(tokens_)};
    }
    if (tokens_.Accept("CREATE TABLE")) {
      return ast::ShowCreateTable{.table = tokens_.ExpectTableName()};
    }
    if (tokens_.AcceptAny({"CREATE DATABASE", "CREATE SCHEMA"})) {
      return ast::ShowCreateDatabase{.name = ParseDatabaseName()};
    }
    const bool full = tokens_.At("FULL");
    if (tokens_.AcceptAny({"TABLES", "FULL TABLES"})) {
      return ast::ShowTables{
          .database = AcceptFromDatabase().value_or(""), .full = full, .like = ParseLike()};
    }
    if (tokens_.AcceptAny({"COLUMNS", "FIELDS", "FULL COLUMNS", "FULL FIELDS"})) {
      if (!tokens_.Accept("IN")) tokens_.Expect("FROM");
      ast::TableName table = tokens_.ExpectTableName();
      table.database = AcceptFromDatabase().value_or(table.database);
      return ast::ShowColumns{.table = std::move(table), .full = full, .like = ParseLike()};
    }
    const bool global = ParseScope();
    if (tokens_.Accept("VARIABLES"))
      return ast::ShowVariables{.global = global, .like = ParseLike()};
    tokens_.AcceptAny({"FULL", "CREATE", "ALL", "ALTER TABLE"});
    if (!tokens_.At(Token::Kind::kWord)) tokens_.FailExpected("what to show, such as TABLES");
    const std::string_view object(start, tokens_.position() + tokens_.current().text.size());
    tokens_.FailUnsupported("SHOW " + absl::AsciiStrToUpper(Excerpt(object)));
  }

  std::optional<std::string> AcceptFromDatabase() {
    if (!tokens_.AcceptAny({"FROM", "IN"})) return std::nullopt;
    return ParseDatabaseName();
  }

  std::optional<std::string> ParseLike() {
    if (tokens_.At("WHERE")) tokens_.FailUnsupported("SHOW ... WHERE");
    if (!tokens_.Accept("LIKE")) return std::nullopt;
    return tokens_.ExpectString("a pattern");
  }

  // Whether it is GLOBAL.
  bool ParseScope() { return !tokens_.AcceptAny({"SESSION", "LOCAL"}) && tokens_.Accept("GLOBAL"); }

  ast::Set ParseSet() {
    ast::Set set;
    while (set.assignments.empty() || tokens_.Accept(",")) {
      if (tokens_.At("PASSWORD")) tokens_.FailUnsupported("SET PASSWORD");
      if (tokens_.At("PROPERTY")) tokens_.FailUnsupported("SET PROPERTY");
      if (tokens_.At("@")) tokens_.FailUnsupported("A user variable");
      if (tokens_.AcceptAny({"NAMES", "CHARSET", "CHARACTER SET"})) {
        ParseNames(set);
        continue;
      }
      const bool global = ParseScope();
      set.assignments.push_back(tokens_.Accept("TRANSACTION") ? ParseTransactionMode(global)
                                                              : ParseAssignment(global));
    }
    return set;
  }

  ast::Set::Assignment ParseAssignment(bool global) {
    tokens_.Accept("@@");
    ast::SystemVariable variable = queries_.ParseSystemVariable();
    variable.global |= global;
    if (!tokens_.Accept(":=")) tokens_.Expect("=");
    const Token next = tokens_.Peek();
    const bool is_alone = next.kind == Token::Kind::kEnd || next.text == "," || next.text == ";";
    const bool is_bare_word = is_alone && (tokens_.AtName() || tokens_.At("ON"));
    return {.variable = std::move(variable),
            .value = is_bare_word ? MakeString(ParseWord()) : queries_.ParseExprOrDefault()};
  }

  std::string ParseWord() {
    return tokens_.At(Token::Kind::kString) ? tokens_.ExpectString("a name")
                                            : tokens_.ExpectAnyName("a name");
  }

  void ParseNames(ast::Set& set) {
    const std::optional<std::string> charset =
        tokens_.Accept("DEFAULT") ? std::nullopt : std::optional(ParseWord());
    for (const char* name :
         {"character_set_client", "character_set_connection", "character_set_results"}) {
      set.assignments.push_back(
          {.variable = {.name = name},
           .value = charset ? MakeString(*charset) : std::make_unique<ast::Expr>(ast::Default{})});
    }
    if (tokens_.Accept("COLLATE")) {
      set.assignments.push_back(
          {.variable = {.name = "collation_connection"}, .value = MakeString(ParseWord())});
    }
  }

  ast::Set::Assignment ParseTransactionMode(bool global) {
    const auto assign = [&](const char* name, const char* value) {
      return ast::Set::Assignment{.variable = {.name = name, .global = global},
                                  .value = MakeString(value)};
    };
    if (tokens_.Accept("READ ONLY")) return assign("transaction_read_only", "ON");
    if (tokens_.Accept("READ WRITE")) return assign("transaction_read_only", "OFF");
    tokens_.Expect("ISOLATION LEVEL");
    for (const auto& [phrase, level] : {std::pair{"READ UNCOMMITTED", "READ-UNCOMMITTED"},
                                        {"READ COMMITTED", "READ-COMMITTED"},
                                        {"REPEATABLE READ", "REPEATABLE-READ"},
                                        {"SERIALIZABLE", "SERIALIZABLE"}}) {
      if (tokens_.Accept(phrase)) return assign("transaction_isolation", level);
    }
    tokens_.FailExpected("an isolation level");
  }

  ast::Kill ParseKill() {
    const bool query_only = !tokens_.Accept("CONNECTION") && tokens_.Accept("QUERY");
    return {.connection_id = tokens_.ExpectInteger("a connection id"), .query_only = query_only};
  }

  ast::CompactTable ParseAdmin() {
    if (!tokens_.Accept("COMPACT TABLE")) {
      FailObject("ADMIN", {"SHOW", "SET", "REPAIR", "CANCEL", "CHECK", "CLEAN", "DIAGNOSE"},
                 "COMPACT TABLE");
    }
    ast::CompactTable compact{.table = tokens_.ExpectTableName()};
    tokens_.Refuse({"PARTITION", "WHERE"});
    return compact;
  }

  TokenStream tokens_;
  QueryParser queries_;
};

// The first token that is not a semicolon.
Token SkipSemicolons(Lexer& lexer) {
  Token token = lexer.Next();
  while (token.text == ";") token = lexer.Next();
  return token;
}

}  // namespace

ast::Statement ParseStatement(std::string_view sql) {
  if (!simdjson::validate_utf8(sql)) {
    Fail(ErrorCode::kSyntax,
         "The statement is not valid UTF-8. Set the client's character set to utf8mb4.");
  }
  return StatementParser(sql).Parse();
}

std::string_view TakeStatement(std::string_view& script) {
  const std::string_view whole = std::exchange(script, {});
  if (!whole.contains(';')) return whole;
  Lexer lexer(whole);
  std::string_view statement = whole;
  try {
    Token token = SkipSemicolons(lexer);
    while (token.kind != Token::Kind::kEnd && token.text != ";") token = lexer.Next();
    statement = {whole.data(), token.text.data()};
    script = whole.substr(token.text.data() + token.text.size() - whole.data());
    if (SkipSemicolons(lexer).kind == Token::Kind::kEnd) script = {};
  } catch (const Error&) {
    // ParseStatement reports it when the statement that holds it has its turn.
    return statement;
  }
  return statement;
}

}  // namespace thetis
