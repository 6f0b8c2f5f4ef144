#include "session/session.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <concepts>
#include <utility>
#include <vector>

#include "base/error.h"
#include "query/lowering/syntax.h"
#include "query/query_engine.h"
#include "session/alter_partitions.h"
#include "session/alter_table.h"
#include "session/create_drop.h"
#include "session/create_table_as.h"
#include "session/insert.h"
#include "session/recover.h"
#include "session/row_change.h"
#include "session/server_settings.h"
#include "session/show.h"
#include "session/show_partitions.h"
#include "session/transaction.h"
#include "session/variables.h"
#include "sql/parser.h"
#include "table/storage.h"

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

template <typename Statement, typename... Kinds>
constexpr bool kIsOneOf = (std::same_as<Statement, Kinds> || ...);

// Of the statements that give no rows.
template <typename Statement>
bool MayRunInTransaction(const Statement& statement) {
  if constexpr (std::same_as<Statement, ast::Insert>) return !statement.overwrites;
  return kIsOneOf<Statement, ast::Empty, ast::Use, ast::Set, ast::Kill, ast::Update, ast::Delete,
                  ast::Begin, ast::Commit, ast::Rollback>;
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
  bool in_transaction() const { return transaction_.is_open(); }

  void UseDatabase(std::string_view name) {
    database_ = catalog_.snapshot()->GetDatabase(name).name;
  }

  void Reset() {
    variables_ = {};
    warnings_.clear();
    transaction_.Reset();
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
    } else if (transaction_.is_open() && !MayRunInTransaction(statement)) {
      Fail(ErrorCode::kUnsupported,
           "This statement cannot run inside a transaction, which takes only INSERT INTO, UPDATE, "
           "DELETE and queries. Run COMMIT or ROLLBACK first.");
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
    runner_.Run(*query, *transaction_.ReadFor(*query), sink);
  }

  void Answer(const ast::Explain& explain, ResultSink& sink) {
    runner_.Explain(*explain.query, *transaction_.ReadFor(*explain.query), explain.analyze, sink);
  }

  void Answer(const ast::ShowDatabases& show, ResultSink& sink) const {
    ShowDatabases(show, *catalog_.snapshot(), sink);
  }

  void Answer(const ast::ShowTables& show, ResultSink& sink) const {
    ShowTables(show, catalog_.snapshot()->GetDatabase(context_.OrCurrent(show.database)), sink);
  }

  void Answer(const ast::ShowColumns& show, ResultSink& sink) const {
    ShowColumns(show, *context_.GetTable(show.table)->schema,
                variables_.IsOn(kShowHiddenColumnsVariable), sink);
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
    if (autocommit()) transaction_.set_has_surprise_commit(false);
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
    return runner_.Evaluate(
        expr, *(query::HasSubquery(expr) ? transaction_.Read() : transaction_.snapshot()));
  }

  SessionManager& manager_;
  Catalog& catalog_;
  std::string user_;
  std::string host_;
  std::string database_;
  Variables variables_;
  std::vector<std::string> warnings_;  // Of the last statement.
  SessionTransaction transaction_{manager_.storage()};
  QueryRunner runner_;
  StatementContext context_{.storage = manager_.storage(),
                            .catalog = catalog_,
                            .schema_changes = manager_.schema_changes(),
                            .partition_scheduler = manager_.partition_scheduler(),
                            .runner = runner_,
                            .transaction = transaction_,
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

bool Session::in_transaction() const { return state_->in_transaction(); }

void Session::UseDatabase(std::string_view name) { state_->UseDatabase(name); }

void Session::Reset() { state_->Reset(); }

StatementResult Session::Execute(std::string_view sql, ResultSink& sink) {
  return state_->Execute(sql, sink);
}

void Session::Cancel() { state_->Cancel(); }

}  // namespace thetis
