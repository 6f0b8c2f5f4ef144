#pragma once

#include <optional>

#include "sql/statement.h"
#include "sql/token_stream.h"

// The grammar of partitions. Accept functions consume nothing unless their thing is next.
namespace thetis {

// After DISTRIBUTED BY.
ast::Distribution ParseDistribution(TokenStream& tokens);

// [AUTO] PARTITION BY ...
std::optional<ast::PartitionBy> AcceptPartitionBy(TokenStream& tokens);

// After ALTER TABLE and the name. Clauses about partitions do not mix with others.
bool AtPartitionClause(const TokenStream& tokens);
ast::AlterPartitions ParseAlterPartitions(TokenStream& tokens, ast::TableName table);
[[noreturn]] void FailMixedClauses(const TokenStream& tokens);

// After TRUNCATE.
ast::Truncate ParseTruncate(TokenStream& tokens);

// After SHOW: PARTITIONS, TABLETS and their like.
std::optional<ast::Statement> AcceptPartitionShow(TokenStream& tokens);

}  // namespace thetis
