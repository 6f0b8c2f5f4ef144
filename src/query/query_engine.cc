#include "query/query_engine.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "query/executor/executor.h"
#include "query/executor/explain.h"
#include "query/executor/vectors.h"
#include "query/generated_columns.h"
#include "query/lowering/query.h"
#include "query/point_query.h"
#include "query/row_converter.h"
#include "query/row_expression_compiler.h"
#include "types/store.h"
#include "variant/json_printer.h"
#include "variant/value_text.h"

namespace thetis {
namespace {

using query::Context;
using query::OutputColumn;
using query::Relation;

std::vector<Type> TypesOf(std::span<const OutputColumn> columns) {
  std::vector<Type> types;
  for (const OutputColumn& column : columns) types.push_back(column.shape.type);
  return types;
}

void AppendVariant(std::string_view encoded, bool is_path, std::string& out) {
  (is_path ? AppendVariantText : AppendJson)(VariantView(encoded), out);
}

// Passes rows to a client's sink, with each VARIANT as text. The result begins only with its first
// rows, so that a query that fails early is answered by the error alone.
class ClientWriter {
 public:
  ClientWriter(std::span<const OutputColumn> columns, ResultSink& sink)
      : columns_(columns), sink_(sink) {}

  void Write(std::span<Column> batch) {
    Begin();
    for (size_t i = 0; i < batch.size(); ++i) {
      if (batch[i].type().is_variant()) batch[i] = Print(batch[i], columns_[i].shape.is_path);
    }
    sink_.Write(batch);
  }

  void Begin() {
    if (std::exchange(begun_, true)) return;
    std::vector<ResultColumn> header;
    header.reserve(columns_.size());
    for (const auto& [name, shape] : columns_) {
      header.push_back({name, shape.type.is_variant() ? query::kString : shape.type});
    }
    sink_.Begin(header);
  }

 private:
  Column Print(const Column& variants, bool is_path) {
    Column texts(query::kString);
    texts.Resize(variants.size());
    for (size_t row = 0; row < variants.size(); ++row) {
      if (variants.IsNull(row)) {
        texts.SetNull(row);
        continue;
      }
      text_.clear();
      AppendVariant(variants.GetString(row), is_path, text_);
      texts.SetString(row, text_);
    }
    return texts;
  }

  std::span<const OutputColumn> columns_;
  ResultSink& sink_;
  bool begun_ = false;
  std::string text_;
};

}  // namespace

struct QueryEngine::State {
  State(Storage& storage, const QueryEngineOptions& options)
      : storage(storage),
        executor(options.memory_limit_bytes, options.spill_dir),
        compiler(storage, executor) {}

  Storage& storage;
  query::Executor executor;
  query::GeneratedColumnCompiler compiler;
};

QueryEngine::QueryEngine(Storage& storage, const QueryEngineOptions& options)
    : state_(std::make_unique<State>(storage, options)) {}

QueryEngine::~QueryEngine() = default;

ExpressionCompiler& QueryEngine::expression_compiler() { return state_->compiler; }

std::unique_ptr<const RowExpression> QueryEngine::Compile(
    const ast::Expr& syntax, std::span<const RowExpression::Variable> variables,
    const RowExpression::Target& target) {
  return query::CompileRowExpression(state_->storage, state_->executor, syntax, variables, target);
}

const ColumnSchema& RowIdColumn() {
  static const ColumnSchema kColumn{.id = kRowIdColumn, .type = query::kBigInt, .is_hidden = true};
  return kColumn;
}

struct QueryRunner::State {
  State(QueryEngine::State& engine, const SessionInfo& session)
      : storage(engine.storage), session(session), connection(engine.executor) {}

  Context NewContext(const Snapshot& snapshot) const { return {storage, snapshot, session}; }

  // `consume` may replace the columns that it is given. Their strings last as long as the call.
  void Run(Relation& relation, const std::function<void(std::span<Column>)>& consume) {
    const std::vector<Type> types = TypesOf(relation.columns);
    connection.Run(connection.Prepare(std::move(relation.node), types),
                   [&](duckdb::DataChunk& chunk) {
                     if (chunk.size() == 0) return;
                     std::vector<Column> batch(types.begin(), types.end());
                     for (size_t i = 0; i < batch.size(); ++i)
                       query::ReadVector(chunk.data[i], chunk.size(), batch[i]);
                     consume(batch);
                   });
  }

  void RunInto(Relation& relation, std::span<const ColumnSchema* const> targets,
               const RowConsumer& consume) {
    query::RowConverter converter(targets);
    Run(relation, [&](std::span<Column> batch) {
      converter.Convert(batch);
      consume(batch);
    });
  }

  // A column of one row for each expression.
  std::vector<Column> Compute(std::span<const ast::Expr* const> expressions,
                              const Context& statement) {
    // The executor makes a full-sized vector for each expression of a query.
    constexpr size_t kExpressionsPerQuery = 256;
    std::vector<Column> values;
    for (size_t first = 0; first < expressions.size(); first += kExpressionsPerQuery) {
      Context context = statement;
      const size_t count = std::min(kExpressionsPerQuery, expressions.size() - first);
      Relation row = query::LowerRow(expressions.subspan(first, count), context);
      Run(row, [&](std::span<const Column> batch) {
        for (const Column& value : batch) values.emplace_back(value.type()).Append(value);
      });
    }
    return values;
  }

  Storage& storage;
  const SessionInfo& session;
  query::Connection connection;
};

QueryRunner::QueryRunner(QueryEngine& engine, const SessionInfo& session)
    : state_(std::make_unique<State>(*engine.state_, session)) {}

QueryRunner::~QueryRunner() = default;

void QueryRunner::Run(const ast::Query& query, const Snapshot& snapshot, ResultSink& sink) {
  if (auto point = query::PointQuery::Match(query, snapshot, state_->session)) {
    auto row = LookUpRow(state_->storage, *point->table, std::move(point->key), point->reads);
    ClientWriter writer(point->columns, sink);
    row ? writer.Write(*row) : writer.Begin();
    return;
  }
  Context context = state_->NewContext(snapshot);
  Relation relation = query::LowerQuery(query, {context});
  ClientWriter writer(relation.columns, sink);
  state_->Run(relation, [&](std::span<Column> batch) { writer.Write(batch); });
  writer.Begin();
}

void QueryRunner::Explain(const ast::Query& query, const Snapshot& snapshot, bool analyze,
                          ResultSink& sink) {
  Context context = state_->NewContext(snapshot);
  context.LabelExpressions();
  Relation relation = query::LowerQuery(query, {context});
  query::Connection& connection = state_->connection;
  const query::Plan plan = connection.Prepare(std::move(relation.node), TypesOf(relation.columns));
  const duckdb::QueryProfiler* profile = analyze ? &connection.Profile(plan) : nullptr;
  Column lines(query::kString);
  for (const std::string& line : query::DescribePlan(plan->physical_plan->Root(), profile)) {
    lines.SetString(lines.AddRow(), line);
  }
  if (!analyze && query::PointQuery::Match(query, snapshot, state_->session)) {
    lines.SetString(lines.AddRow(), "   SHORT-CIRCUIT");
  }
  const ResultColumn header{"Explain String", query::kString};
  sink.Begin({&header, 1});
  sink.Write({&lines, 1});
}

QueryDescription QueryRunner::Describe(const ast::Query& query, const Snapshot& snapshot) {
  Context context = state_->NewContext(snapshot);
  const Relation relation = query::LowerQuery(query, {context});
  QueryDescription description;
  for (const auto& [name, shape] : relation.columns) {
    description.columns.push_back({name, shape.type});
  }
  for (const query::ScanSource& source : context.sources()) {
    description.table_ids.push_back(source.table->id);
  }
  return description;
}

void QueryRunner::RunInto(const ast::Query& query, const Snapshot& snapshot,
                          std::span<const ColumnSchema* const> targets,
                          const RowConsumer& consume) {
  Context context = state_->NewContext(snapshot);
  Relation relation = query::LowerQuery(query, {context});
  if (relation.columns.size() != targets.size()) {
    Fail(ErrorCode::kInvalidArgument,
         "Column count doesn't match: the INSERT fills {} columns, and its query has {}.",
         targets.size(), relation.columns.size());
  }
  state_->RunInto(relation, targets, consume);
}

void QueryRunner::RunInto(const ast::MatchedRows& rows, std::span<const ast::Expr* const> values,
                          const Snapshot& snapshot, std::span<const ColumnSchema* const> targets,
                          const RowConsumer& consume) {
  Context context = state_->NewContext(snapshot);
  Relation relation = query::LowerMatchedRows(rows, values, context);
  state_->RunInto(relation, targets, consume);
}

void QueryRunner::EvaluateInto(std::span<const std::vector<const ast::Expr*>> rows,
                               const Snapshot& snapshot,
                               std::span<const ColumnSchema* const> targets,
                               const RowConsumer& consume) {
  const Context context = state_->NewContext(snapshot);
  query::RowConverter converter(targets);
  for (size_t first = 0; first < rows.size(); first += kScanBatchRows) {
    const auto batch = rows.subspan(first, std::min(kScanBatchRows, rows.size() - first));
    std::vector<const ast::Expr*> computed;
    for (const auto& row : batch) {
      std::ranges::copy_if(row, std::back_inserter(computed), [](const ast::Expr* item) {
        return item->As<ast::Literal>() == nullptr;
      });
    }
    const std::vector<Column> values = state_->Compute(computed, context);
    auto next_value = values.begin();
    for (const auto& row : batch) {
      converter.AddRow();
      for (size_t i = 0; i < row.size(); ++i) {
        if (const auto* literal = row[i]->As<ast::Literal>()) {
          converter.Set(i, *literal);
        } else {
          converter.Set(i, *next_value++, 0);
        }
      }
    }
    converter.Flush(consume);
  }
}

VariableValue QueryRunner::Evaluate(const ast::Expr& expression, const Snapshot& snapshot) {
  const ast::Expr* const only = &expression;
  const std::vector<Column> values = state_->Compute({&only, 1}, state_->NewContext(snapshot));
  const Column& value = values.front();
  if (value.IsNull(0) || value.type().is_sketch()) return {};
  if (value.type().id <= TypeId::kBigInt) return static_cast<int64_t>(LoadUnscaled(value, 0));
  std::string text;
  if (value.type().is_variant()) {
    AppendVariant(value.GetString(0), true, text);
  } else {
    PrintValue(value, 0, text);
  }
  return text;
}

void QueryRunner::Cancel() { state_->connection.Cancel(); }

void QueryRunner::ClearCancel() { state_->connection.ClearCancel(); }

bool QueryRunner::cancelled() const { return state_->connection.cancelled(); }

}  // namespace thetis
