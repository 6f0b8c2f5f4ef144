#include "sql/partition_parser.h"

#include <utility>

#include "sql/query_parser.h"
#include "sql/row_choice_parser.h"

namespace thetis {
namespace {

using Value = ast::PartitionValue;

std::string ParsePartitionName(TokenStream& tokens) {
  return tokens.ExpectName("a partition name");
}

// One or more of what `parse` reads, in parentheses.
auto ParseInParentheses(TokenStream& tokens, const auto& parse) {
  tokens.Expect("(");
  auto items = tokens.ExpectList([&] { return parse(tokens); });
  if (!tokens.Accept(")")) tokens.FailExpected("',' or ')'");
  return items;
}

// After PARTITION or PARTITIONS.
std::vector<std::string> ParsePartitionNames(TokenStream& tokens) {
  if (!tokens.At("(")) return {ParsePartitionName(tokens)};
  return ParseInParentheses(tokens, ParsePartitionName);
}

bool AcceptPartitionWord(TokenStream& tokens) {
  return tokens.AcceptAny({"PARTITION", "PARTITIONS"});
}

bool AcceptTemporaryPartitionWords(TokenStream& tokens) {
  return tokens.AcceptAny({"TEMPORARY PARTITION", "TEMPORARY PARTITIONS"});
}

bool AcceptMaxValue(TokenStream& tokens) { return tokens.AcceptAny({"MAXVALUE", "MAX_VALUE"}); }

Value ParseValue(TokenStream& tokens) {
  if (AcceptMaxValue(tokens)) return {.kind = Value::Kind::kMax};
  if (tokens.Accept("MIN_VALUE")) return {};
  std::optional<ast::Literal> literal = QueryParser(tokens).AcceptLiteral();
  if (!literal) tokens.FailExpected("a literal, NULL or MAXVALUE");
  if (literal->kind == ast::Literal::Kind::kNull) return {};
  return {.kind = Value::Kind::kText, .text = std::move(literal->value)};
}

ast::PartitionTuple ParseTuple(TokenStream& tokens) {
  return ParseInParentheses(tokens, ParseValue);
}

ast::PartitionTuple ParseListedValue(TokenStream& tokens) {
  return tokens.At("(") ? ParseTuple(tokens) : ast::PartitionTuple{ParseValue(tokens)};
}

// After PARTITION.
ast::SinglePartition ParseSinglePartition(TokenStream& tokens) {
  ast::SinglePartition partition{.if_not_exists = tokens.Accept("IF NOT EXISTS")};
  partition.name = ParsePartitionName(tokens);
  if (tokens.AtAny({",", ")", ";", "VALUES IN ( )"}) || tokens.At(Token::Kind::kEnd)) {
    tokens.FailUnsupported("A default partition, without values,");
  }
  tokens.Expect("VALUES");
  if (tokens.Accept("LESS THAN")) {
    partition.high = AcceptMaxValue(tokens) ? ast::PartitionTuple{{.kind = Value::Kind::kMax}}
                                            : ParseTuple(tokens);
  } else if (tokens.Accept("[")) {
    partition.low = ParseTuple(tokens);
    tokens.Expect(",");
    partition.high = ParseTuple(tokens);
    tokens.Expect(")");
  } else if (tokens.Accept("IN")) {
    partition.values = ParseInParentheses(tokens, ParseListedValue);
  } else {
    tokens.FailExpected("LESS THAN, IN or a range such as [(1), (5))");
  }
  if (tokens.Accept("PROPERTIES") || tokens.At("(")) {
    partition.properties = tokens.ExpectProperties();
  }
  if (tokens.Accept("BUCKETS")) partition.bucket_count = tokens.ExpectInteger("a bucket count");
  return partition;
}

ast::PartitionSeries ParseSeries(TokenStream& tokens) {
  tokens.Expect("FROM");
  ast::PartitionSeries series{.low = ParseTuple(tokens)};
  tokens.Expect("TO");
  series.high = ParseTuple(tokens);
  tokens.Expect("INTERVAL");
  series.step = tokens.ExpectInteger("the width of a partition", 1);
  if (tokens.At(Token::Kind::kWord)) series.unit = tokens.Take().text;
  return series;
}

ast::PartitionDefinition ParseDefinition(TokenStream& tokens) {
  if (tokens.At("FROM")) return ParseSeries(tokens);
  if (!tokens.Accept("PARTITION")) tokens.FailExpected("PARTITION or FROM");
  return ParseSinglePartition(tokens);
}

// After date_trunc(, whose arguments come in either order.
void ParseTruncation(TokenStream& tokens, ast::PartitionBy& by) {
  const bool unit_is_first = tokens.At(Token::Kind::kString);
  for (const bool is_first : {true, false}) {
    if (is_first == unit_is_first) {
      by.truncation_unit = tokens.ExpectString("a unit such as 'day'");
    } else {
      by.columns = {tokens.ExpectName("a column name")};
    }
    tokens.Expect(is_first ? "," : ")");
  }
}

// After ADD.
ast::AddPartition ParseAdd(TokenStream& tokens) {
  ast::AddPartition add{.is_temporary = tokens.Accept("TEMPORARY")};
  if (tokens.Accept("PARTITIONS")) {
    add.definition = ParseSeries(tokens);
    return add;
  }
  tokens.Expect("PARTITION");
  ast::SinglePartition partition = ParseSinglePartition(tokens);
  if (tokens.Accept("DISTRIBUTED BY")) add.distribution = ParseDistribution(tokens);
  if (partition.properties.empty() && tokens.Accept("PROPERTIES")) {
    partition.properties = tokens.ExpectProperties();
  }
  add.definition = std::move(partition);
  return add;
}

// After DROP.
ast::DropPartition ParseDrop(TokenStream& tokens) {
  ast::DropPartition drop{.is_temporary = tokens.Accept("TEMPORARY")};
  tokens.Expect("PARTITION");
  drop.if_exists = tokens.Accept("IF EXISTS");
  drop.name = ParsePartitionName(tokens);
  drop.force = tokens.Accept("FORCE");
  return drop;
}

// After REPLACE PARTITION.
ast::ReplacePartitions ParseReplace(TokenStream& tokens) {
  ast::ReplacePartitions replace{.names = ParsePartitionNames(tokens)};
  tokens.Expect("WITH");
  if (!AcceptTemporaryPartitionWords(tokens)) tokens.FailExpected("TEMPORARY PARTITION");
  replace.temporary_names = ParsePartitionNames(tokens);
  replace.force = tokens.Accept("FORCE");
  if (tokens.Accept("PROPERTIES")) replace.properties = tokens.ExpectProperties();
  return replace;
}

ast::PartitionClause ParseClause(TokenStream& tokens) {
  if (!AtPartitionClause(tokens)) FailMixedClauses(tokens);
  tokens.Refuse({"MODIFY PARTITION", "MODIFY TEMPORARY PARTITION", "DROP PARTITIONS"});
  if (tokens.Accept("ADD")) return ParseAdd(tokens);
  if (tokens.Accept("DROP")) return ParseDrop(tokens);
  if (tokens.AcceptAny({"REPLACE PARTITION", "REPLACE PARTITIONS"})) return ParseReplace(tokens);
  if (tokens.Accept("RENAME PARTITION")) {
    return ast::RenamePartition{.name = ParsePartitionName(tokens),
                                .new_name = ParsePartitionName(tokens)};
  }
  tokens.Expect("MODIFY DISTRIBUTION DISTRIBUTED BY");
  return ParseDistribution(tokens);
}

ast::TableName ParseFromTable(TokenStream& tokens) {
  if (!tokens.Accept("IN")) tokens.Expect("FROM");
  return tokens.ExpectTableName();
}

ast::ShowTablets ParseShowTablets(TokenStream& tokens) {
  ast::ShowTablets show{.table = ParseFromTable(tokens)};
  show.temporary = AcceptTemporaryPartitionWords(tokens);
  if (show.temporary || AcceptPartitionWord(tokens)) show.partitions = ParsePartitionNames(tokens);
  show.choice = ParseRowChoice(tokens);
  return show;
}

}  // namespace

ast::Distribution ParseDistribution(TokenStream& tokens) {
  ast::Distribution distribution{.is_hash = tokens.Accept("HASH")};
  if (!distribution.is_hash && !tokens.Accept("RANDOM")) tokens.FailExpected("HASH or RANDOM");
  if (distribution.is_hash && tokens.At("(")) distribution.columns = tokens.ExpectColumnNames();
  if (tokens.Accept("BUCKETS AUTO")) {
    distribution.auto_buckets = true;
  } else if (tokens.Accept("BUCKETS")) {
    distribution.bucket_count = tokens.ExpectInteger("a bucket count");
  }
  return distribution;
}

std::optional<ast::PartitionBy> AcceptPartitionBy(TokenStream& tokens) {
  ast::PartitionBy by{.is_auto = tokens.Accept("AUTO PARTITION BY")};
  if (!by.is_auto && !tokens.Accept("PARTITION BY")) return std::nullopt;
  by.is_range = tokens.Accept("RANGE");
  if (!by.is_range && !tokens.Accept("LIST")) tokens.FailExpected("RANGE or LIST");
  if (tokens.Accept("( DATE_TRUNC (")) {
    ParseTruncation(tokens, by);
    tokens.Expect(")");
  } else if (tokens.Peek(2).text == "(") {
    tokens.FailUnsupported("Partitioning by a function other than date_trunc");
  } else {
    by.columns = tokens.ExpectColumnNames();
  }
  if (!tokens.Accept("( )") && tokens.At("(")) {
    by.partitions = ParseInParentheses(tokens, ParseDefinition);
  }
  return by;
}

bool AtPartitionClause(const TokenStream& tokens) {
  return tokens.AtAny({"ADD PARTITION", "ADD PARTITIONS", "ADD TEMPORARY", "DROP PARTITION",
                       "DROP PARTITIONS", "DROP TEMPORARY", "REPLACE PARTITION",
                       "REPLACE PARTITIONS", "RENAME PARTITION", "MODIFY PARTITION",
                       "MODIFY TEMPORARY", "MODIFY DISTRIBUTION"});
}

ast::AlterPartitions ParseAlterPartitions(TokenStream& tokens, ast::TableName table) {
  return {.table = std::move(table),
          .clauses = tokens.ExpectList([&] { return ParseClause(tokens); })};
}

void FailMixedClauses(const TokenStream& tokens) {
  tokens.FailSyntax("changes to partitions need an ALTER TABLE of their own");
}

ast::Truncate ParseTruncate(TokenStream& tokens) {
  tokens.Accept("TABLE");
  ast::Truncate truncate{.table = tokens.ExpectTableName()};
  if (tokens.At("TEMPORARY")) tokens.FailUnsupported("TRUNCATE of a temporary partition");
  if (AcceptPartitionWord(tokens)) truncate.partitions = ParsePartitionNames(tokens);
  truncate.force = tokens.Accept("FORCE");
  return truncate;
}

std::optional<ast::Statement> AcceptPartitionShow(TokenStream& tokens) {
  const bool temporary = tokens.Accept("TEMPORARY PARTITIONS");
  if (temporary || tokens.Accept("PARTITIONS")) {
    return ast::ShowPartitions{
        .table = ParseFromTable(tokens), .temporary = temporary, .choice = ParseRowChoice(tokens)};
  }
  if (tokens.At("TABLET") && tokens.Peek().is_number()) {
    tokens.Take();
    return ast::ShowTablet{.id = tokens.ExpectInteger("a tablet id")};
  }
  if (tokens.AtAny({"TABLETS FROM", "TABLETS IN", "TABLET FROM"})) {
    tokens.Take();
    return ParseShowTablets(tokens);
  }
  if (!tokens.Accept("DYNAMIC PARTITION TABLES")) return std::nullopt;
  return ast::ShowDynamicPartitionTables{
      .database = tokens.AcceptAny({"FROM", "IN"}) ? tokens.ExpectName("a database name") : ""};
}

}  // namespace thetis
