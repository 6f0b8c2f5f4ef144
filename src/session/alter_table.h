#pragma once

#include "query/result_sink.h"
#include "session/statement_context.h"
#include "sql/table_statement.h"

// ALTER TABLE. A statement is one commit, made under the table's lock, that touches no segment.
namespace thetis {

void Apply(const ast::AlterTable& alter, StatementContext& context);
void Apply(const ast::ReplaceTable& replace, StatementContext& context);
void Answer(const ast::ShowSchemaChanges& show, StatementContext& context, ResultSink& sink);

}  // namespace thetis
