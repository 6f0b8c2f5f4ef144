#pragma once

#include "query/result_sink.h"
#include "session/statement_context.h"
#include "sql/partition_statement.h"

// These have Doris's columns in Doris's order, with NULL for what Thetis does not have.
namespace thetis {

void Answer(const ast::ShowPartitions& show, StatementContext& context, ResultSink& sink);
void Answer(const ast::ShowTablets& show, StatementContext& context, ResultSink& sink);
void Answer(const ast::ShowTablet& show, StatementContext& context, ResultSink& sink);
void Answer(const ast::ShowDynamicPartitionTables& show, StatementContext& context,
            ResultSink& sink);

}  // namespace thetis
