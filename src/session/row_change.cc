#include "session/row_change.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <chrono>
#include <list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/hash.h"
#include "query/query_engine.h"
#include "session/row_completer.h"
#include "session/schema_builder.h"
#include "session/statement_write.h"
#include "session/transaction.h"
#include "table/row_error.h"
#include "table/write_rules.h"

namespace thetis {
namespace {

// What a statement reads of each row that it matches: the values of its replacement, and its id.
class Selection {
 public:
  Selection(const ast::NamedTable& target, const std::string& database, const TableSchema& schema)
      : qualifier_{database, target.alias.empty() ? target.name.name : target.alias},
        schema_(schema) {}

  const TableSchema& schema() const { return schema_; }
  // Whether `name` has no qualifier but the target's.
  bool IsOfTarget(const ast::ColumnRef& name) const {
    return name.parts.size() <= qualifier_.size() + 1 &&
           std::equal(name.parts.rbegin() + 1, name.parts.rend(), qualifier_.rbegin());
  }

  // The replacement's columns are added in any order. Those left out get their defaults.
  void Assign(size_t column, const ast::Expr& value) {
    assigned_.push_back(values_.size());
    Add(column, value);
  }
  void Assign(size_t column, ast::Literal value) {
    Add(column, made_.emplace_back(std::move(value)));
  }
  void Keep(size_t column) { Add(column, Reference(schema_.columns[column].name)); }
  // Last of all.
  void AddRowId() {
    values_.push_back(&Reference(RowIdColumn().name));
    targets_.push_back(&RowIdColumn());
  }

  // Empty if the rows are only deleted.
  std::span<const size_t> given() const { return given_; }
  // The positions of the values that need not be the same whenever the row is.
  std::span<const size_t> assigned() const { return assigned_; }
  std::span<const ast::Expr* const> values() const { return values_; }
  std::span<const ColumnSchema* const> targets() const { return targets_; }

 private:
  void Add(size_t column, const ast::Expr& value) {
    given_.push_back(column);
    values_.push_back(&value);
    targets_.push_back(&schema_.columns[column]);
  }

  const ast::Expr& Reference(const std::string& column) {
    ast::ColumnRef name{qualifier_};
    name.parts.push_back(column);
    return made_.emplace_back(std::move(name), column);
  }

  std::vector<std::string> qualifier_;
  const TableSchema& schema_;
  std::list<ast::Expr> made_;
  std::vector<size_t> given_;
  std::vector<size_t> assigned_;
  std::vector<const ast::Expr*> values_;
  std::vector<const ColumnSchema*> targets_;
};

void Select(const ast::Update& update, Selection& selection) {
  const TableSchema& schema = selection.schema();
  std::vector<bool> is_set(schema.columns.size());
  for (const auto& [name, value] : update.assignments) {
    if (!selection.IsOfTarget(name)) {
      Fail(ErrorCode::kUnknownColumn, "SET names '{}', which is not of the table to update.",
           absl::StrJoin(name.parts, "."));
    }
    const size_t index = FindColumnIn("SET", schema, name.parts.back());
    if (index < schema.key_count && schema.has_one_row_per_key()) {
      Fail(ErrorCode::kInvalidArgument,
           "Column `{}` is part of the key, so it cannot be updated. DELETE the row and INSERT "
           "another.",
           schema.columns[index].name);
    }
    if (is_set[index]) {
      Fail(ErrorCode::kInvalidArgument, "Column `{}` is set twice.", schema.columns[index].name);
    }
    is_set[index] = true;
    if (value->As<ast::Default>() == nullptr) selection.Assign(index, *value);
  }
  for (size_t i = 0; i < schema.columns.size(); ++i) {
    const ColumnSchema& column = schema.columns[i];
    if (!is_set[i] && column.generated_sql.empty() && !column.updates_to_now) selection.Keep(i);
  }
}

// With a sequence column, a tombstone takes each row's place and blocks older replays. It keeps
// only what a row must have.
void Select(const ast::Delete& /*deletion*/, Selection& selection) {
  const TableSchema& schema = selection.schema();
  if (!schema.sequence_column) return;
  const bool keeps_inputs = std::ranges::any_of(
      schema.columns, [](const ColumnSchema& column) { return !column.generated_sql.empty(); });
  for (size_t i = 0; i < schema.columns.size(); ++i) {
    const ColumnSchema& column = schema.columns[i];
    if (i == schema.delete_sign_column) {
      selection.Assign(i, ast::Literal{.kind = ast::Literal::Kind::kInteger, .value = "1"});
    } else if (column.generated_sql.empty() && (keeps_inputs || i < schema.key_count ||
                                                i == schema.sequence_column || !column.nullable)) {
      selection.Keep(i);
    }
  }
}

// Lets through the first match of each row, where a join may match it again.
class FirstMatches {
 public:
  FirstMatches(std::span<const size_t> assigned, MemoryBudget& budget)
      : assigned_(assigned), max_rows_(budget.limit_bytes() / 2 / kBytesPerRow), memory_(budget) {}

  // The last column has the row ids.
  void Filter(std::span<Column> batch) {
    const std::span<const int64_t> row_ids = batch.back().values<int64_t>();
    kept_.clear();
    for (uint32_t row = 0; row < row_ids.size(); ++row) {
      const uint64_t hash = HashAssigned(batch, row);
      const auto [first, is_new] = hashes_.try_emplace(row_ids[row], hash);
      if (is_new) kept_.push_back(row);
      if (first->second == hash) continue;
      Fail(ErrorCode::kInvalidArgument,
           "UPDATE matches a row more than once, with different values to set. Make the join match "
           "each row at most once. No rows were changed.");
    }
    if (hashes_.size() > max_rows_) {
      Fail(ErrorCode::kOutOfMemory,
           "With FROM or USING, a statement can change at most {} rows under this --memory-limit. "
           "Use a subquery in WHERE, or change fewer rows at a time. No rows were changed.",
           max_rows_);
    }
    memory_.Grow(kept_.size() * kBytesPerRow);
    if (kept_.size() == row_ids.size()) return;
    for (Column& column : batch) column.Keep(kept_);
  }

 private:
  // In a hash table that is about half full.
  static constexpr size_t kBytesPerRow = 32;

  uint64_t HashAssigned(std::span<const Column> batch, size_t row) const {
    uint64_t hash = 0;
    for (const size_t position : assigned_) {
      const Column& column = batch[position];
      const size_t width = WidthOf(column.physical());
      const std::string_view bytes = column.physical() == PhysicalType::kString
                                         ? column.GetString(row)
                                         : std::string_view(column.data() + (row * width), width);
      hash = Hash(bytes, column.IsNull(row) ? ~hash : hash);
    }
    return hash;
  }

  std::span<const size_t> assigned_;
  size_t max_rows_;
  Reservation memory_;
  absl::flat_hash_map<int64_t, uint64_t> hashes_;
  std::vector<uint32_t> kept_;
};

StatementResult Write(const ast::MatchedRows& rows, const Selection& selection,
                      const Snapshot& snapshot, const TablePtr& table, StatementWrite& write,
                      StatementContext& context) {
  const bool replaces = !selection.given().empty();
  WriteOptions options;
  if (replaces) ApplyWriteRules(context.storage, *table, selection.given(), options);
  if (rows.target().partitions_are_temporary) {
    options.partitions = rows.target().partitions;
    options.partitions_are_temporary = true;
  }
  write.Open(table, std::move(options));
  RowCompleter completer(*table->schema, selection.given(), std::chrono::system_clock::now(),
                         write.writer());
  FirstMatches first_matches(selection.assigned(), context.storage.write_budget());
  uint64_t row_count = 0;
  const auto consume = [&](std::span<Column> batch) {
    context.ThrowIfCancelled();
    if (rows.is_joined()) first_matches.Filter(batch);
    const std::span<const int64_t> row_ids = batch.back().values<int64_t>();
    if (row_ids.empty()) return;
    row_count += row_ids.size();
    write.writer().Delete(row_ids);
    if (replaces) completer.Write(batch.first(batch.size() - 1), row_ids.size());
  };
  context.runner.RunInto(rows, selection.values(), snapshot, selection.targets(), consume);
  StatementResult result = write.Finish();
  result.affected_rows = row_count;
  return result;
}

StatementResult Attempt(const auto& statement, StatementContext& context, bool locks) {
  const ast::NamedTable& target = statement.rows.target();
  const std::string database = context.OrCurrent(target.name.database);
  StatementWrite write(context, database, std::nullopt);
  if (locks) write.Lock(target.name);
  const SnapshotPtr snapshot = context.transaction.Read();
  const TablePtr table = snapshot->GetTable(database, target.name.name);
  Selection selection(target, database, *table->schema);
  Select(statement, selection);
  selection.AddRowId();
  return Write(statement.rows, selection, *snapshot, table, write, context);
}

// The first attempt keeps nobody waiting. If another write has changed one of its rows meanwhile,
// the second holds the table still.
StatementResult Change(std::string_view verb, const auto& statement,
                       StatementContext& context) try {
  try {
    return Attempt(statement, context, false);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kConflict || context.transaction.is_open()) throw;
  }
  return Attempt(statement, context, true);
} catch (const RowError& error) {
  Fail(error.code(), "{} failed at {}. No rows were changed.", verb, error.Describe());
}

}  // namespace

StatementResult Apply(const ast::Update& update, StatementContext& context) {
  return Change("UPDATE", update, context);
}

StatementResult Apply(const ast::Delete& deletion, StatementContext& context) {
  return Change("DELETE", deletion, context);
}

}  // namespace thetis
