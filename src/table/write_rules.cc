#include "table/write_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "base/error.h"
#include "table/storage.h"

namespace thetis {
namespace {

bool IsGenerated(const ColumnSchema& column) { return !column.generated_sql.empty(); }

std::string CollectGiven(const TableSchema& schema, std::span<const size_t> given) {
  std::string set;
  for (const size_t index : given) {
    const ColumnSchema& column = schema.columns[index];
    if (ColumnSetContains(set, index)) {
      Fail(ErrorCode::kInvalidArgument, "Column `{}` is named twice.", column.name);
    }
    if (IsGenerated(column)) {
      Fail(ErrorCode::kInvalidArgument,
           "Column `{}` is generated, so it cannot be given a value. Leave it out.", column.name);
    }
    AddToColumnSet(index, set);
  }
  return set;
}

void CheckWholeRows(const TableSchema& schema, std::string_view given) {
  for (size_t i = 0; i < schema.columns.size(); ++i) {
    const ColumnSchema& column = schema.columns[i];
    if (ColumnSetContains(given, i) || column.default_text || column.default_is_now ||
        IsComputed(column)) {
      continue;
    }
    if (i == schema.sequence_column) {
      Fail(ErrorCode::kInvalidArgument,
           "Column `{}` is the table's sequence, which a write of whole rows must give. Add it to "
           "the write's list of columns.",
           column.name);
    }
    if (!column.nullable) {
      Fail(ErrorCode::kBadValue,
           "Column `{}` is NOT NULL and has no default. Add it to the write's list of columns.",
           column.name);
    }
  }
}

void CheckPartialUpdate(const Table& table, std::string_view given) {
  const TableSchema& schema = *table.schema;
  if (schema.model != KeyModel::kUnique) {
    Fail(ErrorCode::kInvalidArgument,
         "A partial update needs a UNIQUE KEY table, and '{}' is not one. Write whole rows.",
         table.name);
  }
  for (size_t i = 0; i < schema.key_count; ++i) {
    if (ColumnSetContains(given, i) || IsGenerated(schema.columns[i])) continue;
    Fail(ErrorCode::kInvalidArgument,
         "A partial update must give every key column. Add `{}` to the write's list of columns.",
         schema.columns[i].name);
  }
}

}  // namespace

std::vector<size_t> DefaultWriteColumns(const TableSchema& schema) {
  std::vector<size_t> columns;
  columns.reserve(schema.columns.size());
  for (size_t i = 0; i < schema.columns.size(); ++i) {
    if (!schema.columns[i].is_hidden && !IsGenerated(schema.columns[i])) columns.push_back(i);
  }
  return columns;
}

void ApplyWriteRules(Storage& storage, const Table& table, std::span<const size_t> given,
                     WriteOptions& options) {
  const TableSchema& schema = *table.schema;
  std::string set = CollectGiven(schema, given);
  if (options.update == WriteOptions::Update::kWholeRows) {
    CheckWholeRows(schema, set);
    return;
  }
  CheckPartialUpdate(table, set);
  if (options.update == WriteOptions::Update::kFlexibleColumns) return;
  if (const auto generated = CompileGeneratedColumns(storage, table)) {
    if (const auto refusal = AddGeneratedColumns(schema, *generated, set)) {
      Fail(ErrorCode::kInvalidArgument, "Column `{}`: {}.", schema.columns[refusal->column].name,
           refusal->cause);
    }
  }
  options.given_columns = std::move(set);
}

std::shared_ptr<const GeneratedColumns> CompileGeneratedColumns(Storage& storage,
                                                                const Table& table) {
  if (std::ranges::none_of(table.schema->columns, IsGenerated)) return nullptr;
  return storage.expression_compiler().Compile(table.schema);
}

std::optional<ColumnRefusal> AddGeneratedColumns(const TableSchema& schema,
                                                 const GeneratedColumns& generated,
                                                 std::string& set) {
  std::string made_from_keys;
  for (const auto& column : generated) {
    const ColumnSchema* given = nullptr;
    const ColumnSchema* missing = nullptr;
    for (const GeneratedColumn::Input& input : column->inputs()) {
      if (input.column < schema.key_count || ColumnSetContains(made_from_keys, input.column)) {
        continue;
      }
      const ColumnSchema& source = schema.columns[input.column];
      (ColumnSetContains(set, input.column) || source.updates_to_now ? given : missing) = &source;
    }
    if (given != nullptr && missing != nullptr) {
      return ColumnRefusal{
          .column = column->index(),
          .cause = fmt::format("it is generated from `{}` and `{}`, and the partial update changes "
                               "only the first. Give all of its inputs or none",
                               given->name, missing->name)};
    }
    if (missing == nullptr) AddToColumnSet(column->index(), set);
    if (missing == nullptr && given == nullptr) AddToColumnSet(column->index(), made_from_keys);
  }
  return std::nullopt;
}

}  // namespace thetis
