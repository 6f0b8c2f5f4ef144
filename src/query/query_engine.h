#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "catalog/snapshot.h"
#include "query/result_sink.h"
#include "query/row_expression.h"

namespace thetis {

class ExpressionCompiler;
class Storage;

namespace ast {
struct Expr;
struct MatchedRows;
struct Query;
}  // namespace ast

struct QueryEngineOptions {
  // For joins, aggregates and sorts, which spill to disk past it.
  size_t memory_limit_bytes = size_t{1} << 30;
  // Belongs to the engine, which removes it at the start and makes it when needed.
  std::filesystem::path spill_dir;
};

// The executor and its threads, shared by every session. It must outlive its QueryRunners.
class QueryEngine {
 public:
  QueryEngine(Storage& storage, const QueryEngineOptions& options);
  ~QueryEngine();

  // For Storage::set_expression_compiler.
  ExpressionCompiler& expression_compiler();

  // Binds an expression without subqueries. A cast that fails in it is an error and not NULL,
  // unless it has a TRY_CAST. The engine must outlive the result. Thread-safe.
  std::unique_ptr<const RowExpression> Compile(const ast::Expr& syntax,
                                               std::span<const RowExpression::Variable> variables,
                                               const RowExpression::Target& target);

 private:
  friend class QueryRunner;

  struct State;
  std::unique_ptr<State> state_;
};

// NULL, a number or text.
using VariableValue = std::variant<std::monostate, int64_t, std::string>;

inline constexpr std::string_view kShowHiddenColumnsVariable = "show_hidden_columns";

// What a query may ask of the session that runs it.
class SessionInfo {
 public:
  virtual ~SessionInfo() = default;

  // Empty if none is selected.
  virtual std::string_view current_database() const = 0;
  // As user() returns it.
  virtual std::string current_user() const = 0;
  virtual uint64_t connection_id() const = 0;
  // The value of @@name; version() reads "version". Fails with kUnknownVariable.
  virtual VariableValue GetSystemVariable(std::string_view name, bool global) const = 0;
};

// Takes rows to be stored, a Column for each target, valid during the call. It may change them,
// or swap them for others of the same types.
using RowConsumer = std::function<void(std::span<Column>)>;

// What the tables of an UPDATE or a DELETE have beside their own columns: the id of each row, for
// TableWriter::Delete. No statement can spell its name.
const ColumnSchema& RowIdColumn();

struct QueryDescription {
  // A VARIANT is described as one.
  std::vector<ResultColumn> columns;
  // Of the tables that it reads.
  std::vector<uint64_t> table_ids;
};

// Runs one session's queries, one at a time. Cheap to make.
class QueryRunner {
 public:
  QueryRunner(QueryEngine& engine, const SessionInfo& session);
  ~QueryRunner();

  void Run(const ast::Query& query, const Snapshot& snapshot, ResultSink& sink);

  // Writes the plan as one STRING column, a line in each row. With `analyze`, runs the query first.
  void Explain(const ast::Query& query, const Snapshot& snapshot, bool analyze, ResultSink& sink);

  // Checks the query without running it.
  QueryDescription Describe(const ast::Query& query, const Snapshot& snapshot);

  // These three compute the rows of a write and convert them to the types of `targets`, exactly: a
  // value that does not fit, or NULL for a column that takes none, throws RowError. Text for a
  // VARIANT is parsed as JSON.
  void RunInto(const ast::Query& query, const Snapshot& snapshot,
               std::span<const ColumnSchema* const> targets, const RowConsumer& consume);
  // `values` has an expression over the matched rows for each target.
  void RunInto(const ast::MatchedRows& rows, std::span<const ast::Expr* const> values,
               const Snapshot& snapshot, std::span<const ColumnSchema* const> targets,
               const RowConsumer& consume);
  // Each row has an expression for each target. Literals are converted without the executor.
  void EvaluateInto(std::span<const std::vector<const ast::Expr*>> rows, const Snapshot& snapshot,
                    std::span<const ColumnSchema* const> targets, const RowConsumer& consume);

  // The value of an expression that names no column, for SET. What is not an integer is text.
  VariableValue Evaluate(const ast::Expr& expression, const Snapshot& snapshot);

  // Makes the query in progress, and every one until ClearCancel, fail with kCancelled. Any thread
  // may call these.
  void Cancel();
  void ClearCancel();
  bool cancelled() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace thetis
