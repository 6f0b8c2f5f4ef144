#pragma once

#include <span>
#include <string>

#include "catalog/snapshot.h"
#include "query/result_sink.h"
#include "session/variables.h"
#include "sql/statement.h"

// The results of SHOW and DESC, with Doris's columns.
namespace thetis {

void ShowDatabases(const ast::ShowDatabases& show, const Snapshot& snapshot, ResultSink& sink);
void ShowTables(const ast::ShowTables& show, const Database& database, ResultSink& sink);
void ShowColumns(const ast::ShowColumns& show, const TableSchema& schema, bool with_hidden,
                 ResultSink& sink);
void ShowCreateDatabase(const Database& database, ResultSink& sink);
void ShowCreateTable(const Table& table, ResultSink& sink);
void ShowVariables(const ast::ShowVariables& show, const Variables& variables, Storage& storage,
                   ResultSink& sink);
void ShowWarnings(std::span<const std::string> warnings, ResultSink& sink);

}  // namespace thetis
