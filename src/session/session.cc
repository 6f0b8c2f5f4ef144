#include "session/session.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <utility>
#include <vector>

#include "base/error.h"
#include "query/query_engine.h"
#include "session/alter_partitions.h"
#include "session/alter_table.h"
#include "session/create_drop.h"
#include "session/insert.h"
#include "session/recover.h"
#include "session/server_settings.h"
#include "session/show.h"
#include "session/show_partitions.h"
#include "session/variables.h"
#include "sql/parser.h"
#include "table/storage.h"
#include "table/table_writer.h"

namespace thetis {
namespace {

// Inside the class, its own Answer and Apply would hide those that take a StatementContext.
template <typename Statement>
auto AnswerInContext(const Statement& statement, StatementContext& context, ResultSink& sink)
    -> decltype(Answer(statement, context, sink)) {
  return Answer(statement, context, sink);
}

template <typename Statement>
StatementResult ApplyInContext(const Statement& statement, StatementContext& context) {
  if constexpr (std::is_void_v<decltype(Apply(statement, context))>) {
    Apply(statement, context);
    return {};
  } else {
    return Apply(statement, context);
  }
}

}  // namespace

class Session::State final : public SessionInfo {
 public:
  State(SessionManager& manager, std::string user, std::string host,
        std::function<void()> disconnect)
      : manager_(manager),
        catalog_(manager.storage().catalog()),
        user_(std::move(user)),
        host_(std::move(host)),
        runner_(manager.engine(), *this),
        id_(manager.Register([this, disconnect = std::move(disconnect)](bool query_only) {
          Cancel();
          if (!query_only) disconnect();
        })) {}

  ~State() override { manager_.Unregister(id_); }

  std::string_view current_database() const override { return database_; }
  std::string current_user() const override { return fmt::format("'{}'@'{}'", user_, host_); }
  uint64_t connection_id() const override { return id_; }
  VariableValue GetSystemVariable(std::string_view name, bool global) const override {
    if (const ServerSetting* setting = FindServerSetting(name))
      return setting->get(manager_.storage());
    return global ? Variables().Get(name) : variables_.Get(name);
  }

  bool autocommit() const { return variables_.autocommit(); }

  void UseDatabase(std::string_view name) {
    database_ = catalog_.snapshot()->GetDatabase(name).name;
  }

  void Reset() {
    variables_ = {};
    warnings_.clear();
    wrote_since_commit_ = false;
  }

  StatementResult Execute(std::string_view sql, ResultSink& sink) {
    runner_.ClearCancel();
    std::vector<std::string> earlier_warnings = std::exchange(warnings_, {});
    const ast::Statement statement = ParseStatement(sql);
    if (std::holds_alternative<ast::ShowWarnings>(statement)) {
      warnings_ = std::move(earlier_warnings);
    }
    context_.ThrowIfCancelled();
    return std::visit([&](const auto& node) { return Dispatch(node, sink); }, statement);
  }

  void Cancel() { runner_.Cancel(); }

 private:
  // A statement is either answered with rows or applied.
  StatementResult Dispatch(const auto& statement, ResultSink& sink) {
    StatementResult result;
    if constexpr (requires { Answer(statement, sink); }) {
      Answer(statement, sink);
      result.has_rows = true;
    } else if constexpr (requires { AnswerInContext(statement, context_, sink); }) {
      AnswerInContext(statement, context_, sink);
      result.has_rows = true;
    } else if constexpr (requires { result = Apply(statement); }) {
      result = Apply(statement);
    } else if constexpr (requires { Apply(statement); }) {
      Apply(statement);
    } else {
      result = ApplyInContext(statement, context_);
    }
    result.warning_count = warnings_.size();
    return result;
  }

  void Answer(const ast::QueryPtr& query, ResultSink& sink) {
    runner_.Run(*query, *catalog_.snapshot(), sink);
  }

  void Answer(const ast::Explain& explain, ResultSink& sink) {
    runner_.Explain(*explain.query, *catalog_.snapshot(), explain.analyze, sink);
  }

  void Answer(const ast::ShowDatabases& show, ResultSink& sink) const {
    ShowDatabases(show, *catalog_.snapshot(), sink);
  }

  void Answer(const ast::ShowTables& show, ResultSink& sink) const {
    ShowTables(show, catalog_.snapshot()->GetDatabase(context_.OrCurrent(show.database)), sink);
  }

  void Answer(const ast::ShowColumns& show, ResultSink& sink) const {
    ShowColumns(show, *context_.GetTable(show.table)->schema, sink);
  }

  void Answer(const ast::ShowCreateDatabase& show, ResultSink& sink) const {
    ShowCreateDatabase(catalog_.snapshot()->GetDatabase(show.name), sink);
  }

  void Answer(const ast::ShowCreateTable& show, ResultSink& sink) const {
    ShowCreateTable(*context_.GetTable(show.table), sink);
  }

  void Answer(const ast::ShowVariables& show, ResultSink& sink) const {
    ShowVariables(show, show.global ? Variables() : variables_, manager_.storage(), sink);
  }

  void Answer(const ast::ShowWarnings& /*show*/, ResultSink& sink) const {
    ShowWarnings(warnings_, sink);
  }

  static void Apply(const ast::Empty& /*empty*/) {}

  StatementResult Apply(const ast::Insert& insert) {
    const std::string database = context_.OrCurrent(insert.table.database);
    const SnapshotPtr snapshot = catalog_.snapshot();
    const TablePtr table = snapshot->GetTable(database, insert.table.name);
    const auto transaction = catalog_.Begin(database, insert.label.value_or(""));
    TableWriter writer(manager_.storage(), table);
    ProduceInsertRows(insert, *table->schema, *snapshot, runner_,
                      [&](std::span<const Column> rows) {
                        context_.ThrowIfCancelled();
                        writer.Append(rows);
                      });
    const uint64_t row_count = writer.Finish();
    context_.ThrowIfCancelled();
    writer.Commit(*transaction);
    wrote_since_commit_ = !autocommit();
    return {.affected_rows = row_count,
            .info = fmt::format("{{'label':'{}', 'status':'VISIBLE', 'txnId':'{}'}}",
                                transaction->label(), transaction->id())};
  }

  void Apply(const ast::Use& use) { UseDatabase(use.database); }

  void Apply(const ast::CompactTable& compact) {
    // Holding the table would keep its old segments on disk until the end.
    const uint64_t table_id = context_.GetTable(compact.table)->id;
    manager_.storage().Compact(table_id, [this] { return runner_.cancelled(); });
  }

  // Takes effect whole or not at all.
  void Apply(const ast::Set& set) {
    Variables changed = variables_;
    std::vector<std::string> warnings;
    std::vector<std::function<void()>> server_changes;
    for (const auto& [variable, value] : set.assignments) {
      const ServerSetting* setting = FindServerSetting(variable.name);
      const bool is_default = value->As<ast::Default>() != nullptr;
      if (variable.global && setting == nullptr) {
        Fail(ErrorCode::kUnsupported, "SET GLOBAL is not supported for {}. Set it in each session.",
             variable.name);
      }
      if (!variable.global && setting != nullptr) {
        Fail(ErrorCode::kInvalidArgument, "{} is the whole server's. Use SET GLOBAL.",
             variable.name);
      }
      if (setting != nullptr) {
        server_changes.push_back(setting->PrepareChange(
            manager_.storage(), is_default ? std::nullopt : std::optional(Evaluate(*value))));
      } else if (is_default) {
        changed.Reset(variable.name);
      } else if (auto warning = changed.Set(variable.name, Evaluate(*value))) {
        warnings.push_back(*std::move(warning));
      }
    }
    warnings_ = std::move(warnings);
    variables_ = std::move(changed);
    for (const auto& change : server_changes) change();
    if (autocommit()) wrote_since_commit_ = false;
  }

  void Apply(const ast::Commit& /*commit*/) { wrote_since_commit_ = false; }

  void Apply(const ast::Rollback& /*rollback*/) {
    if (std::exchange(wrote_since_commit_, false)) {
      warnings_.emplace_back(
          "ROLLBACK undid nothing: each write is committed when it returns, even with autocommit "
          "off.");
    }
  }

  void Apply(const ast::Kill& kill) {
    manager_.Kill(kill.connection_id, kill.query_only);
    context_.ThrowIfCancelled();
  }

  // Drivers set variables on every connect, so the usual literals skip the executor.
  VariableValue Evaluate(const ast::Expr& expr) {
    if (const auto* literal = expr.As<ast::Literal>()) {
      if (literal->kind == ast::Literal::Kind::kString) return literal->value;
      if (int64_t number = 0; absl::SimpleAtoi(literal->value, &number)) return number;
    }
    return runner_.Evaluate(expr, *catalog_.snapshot());
  }

  SessionManager& manager_;
  Catalog& catalog_;
  std::string user_;
  std::string host_;
  std::string database_;
  Variables variables_;
  std::vector<std::string> warnings_;  // Of the last statement.
  // With autocommit off, whether the client may believe that it has writes to roll back.
  bool wrote_since_commit_ = false;
  QueryRunner runner_;
  StatementContext context_{.storage = manager_.storage(),
                            .catalog = catalog_,
                            .schema_changes = manager_.schema_changes(),
                            .partition_scheduler = manager_.partition_scheduler(),
                            .runner = runner_,
                            .variables = variables_,
                            .current_database = database_,
                            .warnings = warnings_};
  uint32_t id_;  // Last: registering lets other threads call Cancel.
};

Session::Session(SessionManager& manager, std::string user, std::string host,
                 std::function<void()> disconnect)
    : state_(std::make_unique<State>(manager, std::move(user), std::move(host),
                                     std::move(disconnect))) {}

Session::~Session() = default;

uint32_t Session::id() const { return state_->connection_id(); }

bool Session::autocommit() const { return state_->autocommit(); }

void Session::UseDatabase(std::string_view name) { state_->UseDatabase(name); }

void Session::Reset() { state_->Reset(); }

StatementResult Session::Execute(std::string_view sql, ResultSink& sink) {
  return state_->Execute(sql, sink);
}

void Session::Cancel() { state_->Cancel(); }

}  // namespace thetis
