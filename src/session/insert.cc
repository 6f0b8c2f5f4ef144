#include "session/insert.h"

#include <algorithm>
#include <chrono>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "query/lowering/syntax.h"
#include "query/query_engine.h"
#include "session/row_completer.h"
#include "session/schema_builder.h"
#include "session/statement_write.h"
#include "session/transaction.h"
#include "session/variables.h"
#include "table/row_error.h"
#include "table/write_rules.h"

namespace thetis {
namespace {

using Clock = std::chrono::system_clock;
using Rows = std::vector<ast::Insert::Row>;

// The columns that the items of a row stand for, as indexes into the schema's. VALUES has a place
// for each generated column, which it fills with DEFAULT, and a query has none.
std::vector<size_t> ListColumns(const ast::Insert& insert, const TableSchema& schema) {
  if (!insert.columns && !std::holds_alternative<Rows>(insert.source)) {
    return DefaultWriteColumns(schema);
  }
  std::vector<size_t> listed;
  listed.reserve(insert.columns ? insert.columns->size() : schema.columns.size());
  if (insert.columns) {
    for (const std::string& name : *insert.columns) {
      listed.push_back(FindColumnIn("the column list of INSERT", schema, name));
    }
  } else {
    for (size_t i = 0; i < schema.columns.size(); ++i) {
      if (!schema.columns[i].is_hidden) listed.push_back(i);
    }
  }
  return listed;
}

// The rows of VALUES, without the generated columns and with each DEFAULT replaced by its value.
class ValueRows {
 public:
  ValueRows(const Rows& rows, const TableSchema& schema, std::span<const size_t> listed,
            Clock::time_point now)
      : rows_(rows.size()) {
    for (size_t row = 0; row < rows.size(); ++row) {
      if (rows[row].size() != listed.size()) {
        Fail(ErrorCode::kInvalidArgument,
             "Column count doesn't match value count at row {}: expected {}, found {}.", row + 1,
             listed.size(), rows[row].size());
      }
      rows_[row].reserve(listed.size());
    }
    given_.reserve(listed.size());
    for (size_t i = 0; i < listed.size(); ++i) {
      const ColumnSchema& column = schema.columns[listed[i]];
      const auto is_default = [i](const ast::Insert::Row& row) {
        return row[i]->As<ast::Default>() != nullptr;
      };
      if (!column.generated_sql.empty() && std::ranges::all_of(rows, is_default)) continue;
      given_.push_back(listed[i]);
      const ast::Expr* fallback =
          std::ranges::any_of(rows, is_default) ? &AddDefault(column, now) : nullptr;
      for (size_t row = 0; row < rows.size(); ++row) {
        rows_[row].push_back(is_default(rows[row]) ? fallback : rows[row][i].get());
      }
    }
  }

  std::span<const size_t> given() const { return given_; }
  std::span<const std::vector<const ast::Expr*>> rows() const { return rows_; }

 private:
  const ast::Expr& AddDefault(const ColumnSchema& column, Clock::time_point now) {
    std::optional<std::string> text = column.DefaultAt(now);
    ast::Literal literal;
    if (text) literal = {.kind = ast::Literal::Kind::kString, .value = std::move(*text)};
    return defaults_.emplace_back(std::move(literal), "DEFAULT");
  }

  std::vector<size_t> given_;
  std::vector<std::vector<const ast::Expr*>> rows_;
  std::list<ast::Expr> defaults_;
};

bool ReadsTables(const ast::Insert& insert) {
  const auto* rows = std::get_if<Rows>(&insert.source);
  if (rows == nullptr) return query::MayReadTables(*std::get<ast::QueryPtr>(insert.source));
  return std::ranges::any_of(*rows, [](const ast::Insert::Row& row) {
    return std::ranges::any_of(row,
                               [](const ast::ExprPtr& item) { return query::HasSubquery(*item); });
  });
}

// A subquery in VALUES is taken to read any table.
bool MayRead(const ast::Insert& insert, const Table& table, StatementContext& context) {
  const auto* query = std::get_if<ast::QueryPtr>(&insert.source);
  if (query == nullptr) return ReadsTables(insert);
  return std::ranges::contains(
      context.runner.Describe(**query, *context.catalog.snapshot()).table_ids, table.id);
}

WriteOptions ChooseOptions(const ast::Insert& insert, const TableSchema& schema,
                           const Variables& variables) {
  WriteOptions options{.partitions = insert.target.partitions,
                       .partitions_are_temporary = insert.target.partitions_are_temporary};
  if (insert.overwrites) {
    options.overwrite = insert.overwrites_only_written ? WriteOptions::Overwrite::kWritten
                                                       : WriteOptions::Overwrite::kAllowed;
  } else if (schema.model == KeyModel::kUnique && insert.columns &&
             variables.IsOn(kPartialUpdateVariable)) {
    options.update = WriteOptions::Update::kFixedColumns;
    options.refuses_new_keys = variables.GetText(kNewKeyBehaviorVariable) == "ERROR";
  }
  return options;
}

// `produce` takes the given columns and a RowConsumer.
StatementResult WriteRows(const TablePtr& table, std::span<const size_t> given,
                          WriteOptions options, Clock::time_point now, StatementWrite& write,
                          StatementContext& context, const auto& produce) try {
  ApplyWriteRules(context.storage, *table, given, options);
  if (given.empty()) {
    Fail(ErrorCode::kInvalidArgument, "INSERT must give a column that is not generated.");
  }
  write.Open(table, std::move(options));
  RowCompleter completer(*table->schema, given, now, write.writer());
  std::vector<const ColumnSchema*> targets;
  targets.reserve(given.size());
  for (const size_t index : given) targets.push_back(&table->schema->columns[index]);
  produce(targets, [&](std::span<Column> values) {
    context.ThrowIfCancelled();
    completer.Write(values, values.front().size());
  });
  return write.Finish();
} catch (const RowError& error) {
  Fail(error.code(), "INSERT failed at {}. No rows were inserted.", error.Describe());
}

StatementResult WriteQuery(const ast::Query& query, const Snapshot& snapshot, const TablePtr& table,
                           std::span<const size_t> given, WriteOptions options,
                           StatementWrite& write, StatementContext& context) {
  return WriteRows(table, given, std::move(options), Clock::now(), write, context,
                   [&](const auto& targets, const RowConsumer& consume) {
                     context.runner.RunInto(query, snapshot, targets, consume);
                   });
}

}  // namespace

StatementResult Apply(const ast::Insert& insert, StatementContext& context) {
  const std::string database = context.OrCurrent(insert.target.name.database);
  StatementWrite write(context, database, insert.label);
  if (insert.overwrites) {
    // Otherwise a write that commits after the reading begins would be overwritten unread.
    const TablePtr current = context.GetTable(insert.target.name);
    if (MayRead(insert, *current, context)) write.Lock(insert.target.name);
  }
  const SnapshotPtr snapshot = context.transaction.is_open() && ReadsTables(insert)
                                   ? context.transaction.Read()
                                   : context.transaction.snapshot();
  const TablePtr table = snapshot->GetTable(database, insert.target.name.name);
  const std::vector<size_t> listed = ListColumns(insert, *table->schema);
  WriteOptions options = ChooseOptions(insert, *table->schema, context.variables);
  if (const auto* query = std::get_if<ast::QueryPtr>(&insert.source)) {
    return WriteQuery(**query, *snapshot, table, listed, std::move(options), write, context);
  }
  const Clock::time_point now = Clock::now();
  const ValueRows values(std::get<Rows>(insert.source), *table->schema, listed, now);
  return WriteRows(table, values.given(), std::move(options), now, write, context,
                   [&](const auto& targets, const RowConsumer& consume) {
                     context.runner.EvaluateInto(values.rows(), *snapshot, targets, consume);
                   });
}

StatementResult InsertQuery(const ast::Query& query, const Snapshot& snapshot,
                            const TablePtr& table, StatementWrite& write,
                            StatementContext& context) {
  const std::vector<size_t> given = DefaultWriteColumns(*table->schema);
  return WriteQuery(query, snapshot, table, given, {}, write, context);
}

}  // namespace thetis
