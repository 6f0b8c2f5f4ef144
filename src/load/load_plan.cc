#include "load/load_plan.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/error.h"
#include "table/write_rules.h"

namespace thetis {
namespace {

using Update = WriteOptions::Update;

constexpr std::string_view kLacksValue =
    "the column is NOT NULL and has no default, but the row has no value for it";
constexpr std::string_view kLacksKey =
    "the column is a key, which each row of a partial update or a delete must have";
constexpr std::string_view kLacksSequence =
    "the column is the table's sequence, but the row has no value for it";
constexpr std::string_view kLacksHiddenSequence =
    "the row has no value for the table's sequence; name the key that holds it in the header "
    "'function_column.sequence_col'";

bool HasName(std::span<const std::string> names, std::string_view name) {
  return std::ranges::any_of(
      names, [&](const std::string& other) { return absl::EqualsIgnoreCase(other, name); });
}

bool HasHiddenSequence(const TableSchema& schema) {
  return schema.sequence_column && schema.columns[*schema.sequence_column].is_hidden;
}

void CheckHeadersFitTable(const Table& table, const LoadOptions& options) {
  const TableSchema& schema = *table.schema;
  if (options.merge_type != MergeType::kAppend && !schema.delete_sign_column) {
    Fail(ErrorCode::kInvalidArgument,
         "The header 'merge_type' deletes rows by key, which needs a UNIQUE KEY table, and '{}' is "
         "not one. Use DELETE in SQL.",
         table.name);
  }
  if (options.sequence && !schema.sequence_column) {
    Fail(ErrorCode::kInvalidArgument,
         "Table '{}' has no sequence column. Leave out the header 'function_column.sequence_col'.",
         table.name);
  }
  if (options.sequence && !HasHiddenSequence(schema)) {
    const std::string& name = schema.columns[*schema.sequence_column].name;
    if (!absl::EqualsIgnoreCase(options.sequence->text, name)) {
      Fail(ErrorCode::kInvalidArgument,
           "The sequence of table '{}' is always its column `{}`. Leave out the header "
           "'function_column.sequence_col'.",
           table.name, name);
    }
  }
  const auto flexible = schema.properties.find("enable_unique_key_skip_bitmap_column");
  if (options.write.update == Update::kFlexibleColumns && flexible != schema.properties.end() &&
      absl::EqualsIgnoreCase(flexible->second, "false")) {
    Fail(ErrorCode::kInvalidArgument,
         "Table '{}' forbids UPDATE_FLEXIBLE_COLUMNS by its property {} = false. Change that, or "
         "send 'partial_columns: true' with the header 'columns'.",
         table.name, flexible->first);
  }
}

// Why a row must have a value for a column without a default. Empty if it need not.
std::string_view AbsenceRefusal(const TableSchema& schema, size_t index,
                                const LoadOptions& options) {
  const ColumnSchema& column = schema.columns[index];
  if (IsComputed(column)) return {};
  if (options.write.update == Update::kFlexibleColumns) return {};
  if (column.default_text || column.default_is_now) return {};
  if (index == schema.sequence_column)
    return column.is_hidden ? kLacksHiddenSequence : kLacksSequence;
  return column.nullable ? std::string_view() : kLacksValue;
}

std::vector<LoadColumn> TableColumns(const TableSchema& schema, const LoadOptions& options) {
  const auto now = std::chrono::system_clock::now();
  const bool deletes = options.merge_type == MergeType::kDelete;
  const bool needs_keys = deletes || options.write.update != Update::kWholeRows;
  std::vector<LoadColumn> columns;
  columns.reserve(schema.columns.size() + 1);
  for (size_t index = 0; index < schema.columns.size(); ++index) {
    const ColumnSchema& source = schema.columns[index];
    LoadColumn& column =
        columns.emplace_back(source.name, source.type, source.nullable || IsComputed(source),
                             source.DefaultAt(now), AbsenceRefusal(schema, index, options));
    if (index < schema.key_count) {
      if (needs_keys && !IsComputed(source)) column.absence_refusal = kLacksKey;
    } else if (deletes && index != schema.sequence_column) {
      column.takes_null = true;
      column.absence_refusal = {};
    }
  }
  if (deletes) columns[*schema.delete_sign_column].default_text = "1";
  return columns;
}

// Finds the table's column for each name in a load.
class ColumnFinder {
 public:
  explicit ColumnFinder(const TableSchema& schema) {
    indexes_.reserve(schema.columns.size());
    for (const ColumnSchema& column : schema.columns) {
      indexes_.emplace(absl::AsciiStrToLower(column.name), indexes_.size());
    }
  }

  std::optional<size_t> Find(std::string_view name) const {
    const auto found = indexes_.find(absl::AsciiStrToLower(name));
    return found == indexes_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  absl::flat_hash_map<std::string, size_t> indexes_;
};

// The load's expressions for columns and names, in the order in which they are computed.
std::vector<RowTransform::Step> ListSteps(const TableSchema& schema, const LoadOptions& options,
                                          const ColumnFinder& finder) {
  std::vector<RowTransform::Step> steps;
  steps.reserve(options.assignments.size());
  for (const auto& [name, value] : options.assignments) {
    steps.emplace_back("columns", name, value.get(), finder.Find(name));
  }
  if (options.sequence && HasHiddenSequence(schema)) {
    steps.emplace_back("function_column.sequence_col", kSequenceColumn, options.sequence.get(),
                       schema.sequence_column);
  }
  if (options.delete_condition) {
    steps.emplace_back("delete", kDeleteSignColumn, options.delete_condition.get(),
                       schema.delete_sign_column);
  }
  return steps;
}

void CheckNamesDiffer(std::span<const std::string> names) {
  absl::flat_hash_set<std::string> seen;
  for (const std::string& name : names) {
    if (!name.empty() && !seen.insert(absl::AsciiStrToLower(name)).second) {
      Fail(ErrorCode::kInvalidArgument,
           "Two fields are named `{}`. Give each its own name in the header 'columns'.",
           Excerpt(name));
    }
  }
}

// Whether each row shows by its keys which columns it has, and so may lack any field.
bool RowsChooseFields(const LoadOptions& options) {
  const auto* json = std::get_if<JsonOptions>(&options.format);
  return json != nullptr && json->paths.empty() && options.field_names.empty();
}

// The columns that take their values from fields or steps.
std::vector<size_t> GivenColumns(const TableSchema& schema, const LoadOptions& options,
                                 std::span<const LoadPlan::Field> fields,
                                 std::span<const RowTransform::Step> steps) {
  std::vector<size_t> given;
  for (const LoadPlan::Field& field : fields) {
    if (!field.column) continue;
    const ColumnSchema& column = schema.columns[*field.column];
    if (options.merge_type != MergeType::kAppend && field.column == schema.delete_sign_column) {
      Fail(ErrorCode::kInvalidArgument,
           "The header 'merge_type' sets {}, so no field may. Send one or the other.", column.name);
    }
    if (column.type.is_sketch() && options.merge_type != MergeType::kDelete &&
        !RowsChooseFields(options)) {
      Fail(ErrorCode::kInvalidArgument,
           "Column `{0}` is {1}, which is computed from a field. Send a header such as 'columns: "
           "..., x, {0} = {2}(x)'.",
           column.name, absl::AsciiStrToUpper(column.type.ToString()),
           column.type.id == TypeId::kBitmap ? "to_bitmap" : "hll_hash");
    }
    given.push_back(*field.column);
  }
  for (const RowTransform::Step& step : steps) {
    if (step.column) given.push_back(*step.column);
  }
  if (given.empty()) {
    Fail(ErrorCode::kUnknownColumn,
         "The header 'columns' names no column of the table, such as `{}`.",
         schema.columns.front().name);
  }
  return given;
}

void CheckHiddenSequenceIsGiven(const TableSchema& schema, const LoadOptions& options,
                                std::span<const size_t> given) {
  if (HasHiddenSequence(schema) && options.write.update == Update::kWholeRows &&
      !std::ranges::contains(given, *schema.sequence_column)) {
    Fail(ErrorCode::kInvalidArgument,
         "The table has a sequence, which a load of whole rows must give. Name the field that "
         "holds it in the header 'function_column.sequence_col'.");
  }
}

size_t FixedBytes(std::span<const LoadColumn> columns) {
  size_t bytes = 0;
  for (const LoadColumn& column : columns) {
    bytes += WidthOf(column.type.physical());
    if (column.default_text) bytes += column.default_text->size();
  }
  return bytes;
}

// Makes the plan's fields go through a transform on their way to its columns.
void AddTransform(const LoadRequest& request, std::span<const RowTransform::Step> steps,
                  LoadPlan& plan) {
  std::vector<RowTransform::Source> sources;
  sources.reserve(plan.fields.size());
  for (const auto& [name, column] : plan.fields) sources.emplace_back(name, column);
  auto transform = std::make_unique<RowTransform>(request.engine, plan.columns, sources, steps,
                                                  request.options.where.get());
  std::vector<LoadColumn> inputs;
  for (size_t index = 0; index < plan.fields.size(); ++index) {
    LoadPlan::Field& field = plan.fields[index];
    if (!transform->Reads(index)) continue;
    LoadColumn& input = inputs.emplace_back(
        field.column ? plan.columns[*field.column]
                     : LoadColumn{.name = field.name, .type = {.id = TypeId::kString}});
    // NOT NULL applies only to the rows that are selected.
    input.takes_null = true;
    if (input.absence_refusal == kLacksValue) input.absence_refusal = {};
    field.column = inputs.size() - 1;
  }
  if (inputs.empty()) {
    Fail(ErrorCode::kInvalidArgument,
         "The header 'columns' uses none of the body's fields. Name one after a column, or use it "
         "in an expression.");
  }
  plan.columns = std::move(inputs);
  plan.fixed_row_bytes += FixedBytes(plan.columns) + (steps.size() * sizeof(StringRef));
  plan.transform = std::move(transform);
}

}  // namespace

LoadPlan::LoadPlan(const LoadRequest& request, std::vector<std::string> field_names)
    : write(request.options.write) {
  const TableSchema& schema = *request.table->schema;
  const LoadOptions& options = request.options;
  CheckHeadersFitTable(*request.table, options);
  CheckNamesDiffer(field_names);

  const ColumnFinder finder(schema);
  const std::vector<RowTransform::Step> steps = ListSteps(schema, options, finder);
  std::vector<bool> is_assigned(schema.columns.size());
  for (const RowTransform::Step& step : steps) {
    if (step.column) is_assigned[*step.column] = true;
  }
  fields.reserve(field_names.size());
  for (std::string& name : field_names) {
    std::optional<size_t> column = finder.Find(name);
    if (column && (is_assigned[*column] || (options.field_names.empty() &&
                                            !schema.columns[*column].generated_sql.empty()))) {
      column.reset();
    }
    fields.emplace_back(std::move(name), column);
  }

  const std::vector<size_t> given = GivenColumns(schema, options, fields, steps);
  if (options.merge_type != MergeType::kDelete) CheckHiddenSequenceIsGiven(schema, options, given);
  // A row that deletes its key needs no other values.
  if (options.merge_type == MergeType::kDelete) write.update = Update::kFixedColumns;
  ApplyWriteRules(request.storage, *request.table, given, write);

  columns = TableColumns(schema, options);
  fixed_row_bytes = FixedBytes(columns);
  if (!steps.empty() || options.where) {
    AddTransform(request, steps, *this);
    return;
  }
  std::vector<bool> is_given(columns.size());
  for (const size_t column : given) is_given[column] = true;
  for (size_t column = 0; column < columns.size(); ++column) {
    if (!is_given[column]) omitted.push_back(column);
  }
  if (is_flexible()) columns.push_back({.type = {.id = TypeId::kString}});
}

std::vector<std::string> PositionalFieldNames(const LoadRequest& request) {
  const TableSchema& schema = *request.table->schema;
  const LoadOptions& options = request.options;
  if (!options.field_names.empty()) return options.field_names;
  std::vector<std::string> names;
  for (const size_t column : DefaultWriteColumns(schema)) {
    names.push_back(schema.columns[column].name);
  }
  for (const std::string& name : options.hidden_columns) {
    const std::optional<size_t> column = schema.FindColumn(name);
    // The Flink connector names the delete sign whatever the table.
    if (!column && absl::EqualsIgnoreCase(name, kDeleteSignColumn)) continue;
    if (!column || !schema.columns[*column].is_hidden) {
      Fail(ErrorCode::kUnknownColumn,
           "The header 'hidden_columns' names `{}`, which is not a hidden column of the table.",
           Excerpt(name));
    }
    names.push_back(name);
  }
  return names;
}

std::vector<std::string> KeyNames(const LoadRequest& request) {
  const TableSchema& schema = *request.table->schema;
  const LoadOptions& options = request.options;
  std::vector<std::string> names = PositionalFieldNames(request);
  if (schema.delete_sign_column && options.merge_type == MergeType::kAppend &&
      !HasName(names, kDeleteSignColumn)) {
    names.emplace_back(kDeleteSignColumn);
  }
  if (options.field_names.empty() && HasHiddenSequence(schema) &&
      !HasName(names, kSequenceColumn)) {
    names.emplace_back(kSequenceColumn);
  }
  if (options.sequence && !HasName(names, options.sequence->text)) {
    names.emplace_back(options.sequence->text);
  }
  return names;
}

}  // namespace thetis
