#pragma once

#include "query/result_sink.h"
#include "session/statement_context.h"
#include "sql/recycle_statement.h"

// The statements about the recycle bin.
namespace thetis {

void Apply(const ast::RecoverDatabase& recover, StatementContext& context);
void Apply(const ast::RecoverTable& recover, StatementContext& context);
void Apply(const ast::RecoverPartition& recover, StatementContext& context);
void Apply(const ast::EraseRecycled& erase, StatementContext& context);
void Answer(const ast::ShowRecycleBin& show, StatementContext& context, ResultSink& sink);

}  // namespace thetis
