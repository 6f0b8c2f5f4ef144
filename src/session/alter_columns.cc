#include "session/alter_columns.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/error.h"
#include "session/column_builder.h"
#include "session/column_roles.h"
#include "session/hidden_columns.h"
#include "session/schema_builder.h"
#include "session/table_properties.h"
#include "types/widening.h"

namespace thetis {
namespace {

using Columns = std::vector<ColumnSchema>;

constexpr std::string_view kCopyInstead =
    "Make a new table, fill it with INSERT ... SELECT, and use REPLACE WITH TABLE.";

size_t CountVisible(const TableSchema& schema) {
  return std::ranges::count(schema.columns, false, &ColumnSchema::is_hidden);
}

size_t FindVisible(std::string_view clause, const TableSchema& schema, std::string_view name) {
  const size_t index = FindColumnIn(clause, schema, name);
  if (schema.columns[index].is_hidden) {
    Fail(ErrorCode::kInvalidArgument, "Column '{}' is hidden, so it cannot be in {}.", name,
         clause);
  }
  return index;
}

void CheckNameIsFree(const TableSchema& schema, std::string_view name) {
  if (schema.FindColumn(name))
    Fail(ErrorCode::kInvalidArgument, "Column '{}' already exists.", name);
}

// The index of the column before which `position` is.
size_t Resolve(const ast::ColumnPosition& position, const TableSchema& schema) {
  return position.after ? FindVisible("AFTER", schema, *position.after) + 1 : 0;
}

ColumnSchema BuildAddedColumn(const ast::ColumnDefinition& definition, TableSchema& schema) {
  if (definition.is_key || definition.auto_increment_start || !definition.generated_sql.empty()) {
    Fail(ErrorCode::kUnsupported,
         "Column '{}': Adding a key, generated or AUTO_INCREMENT column is not supported, because "
         "every row would have to be rewritten. {}",
         definition.name, kCopyInstead);
  }
  ColumnSchema column = BuildColumn(definition, schema.properties);
  CheckColumnInModel(column, /*is_key=*/false, schema.model);
  column.id = schema.next_column_id++;
  column.history.backfill_text = column.DefaultAt(std::chrono::system_clock::now());
  if (!column.nullable && !column.history.backfill_text) {
    Fail(ErrorCode::kInvalidArgument,
         "Column '{}' is NOT NULL, so it needs a DEFAULT for the rows that the table has.",
         column.name);
  }
  return column;
}

void CheckWidening(const TableSchema& schema, size_t index, const Type& type) {
  const ColumnSchema& column = schema.columns[index];
  if (!CanWiden(column.type, type)) {
    Fail(ErrorCode::kUnsupported,
         "Column '{}' cannot change from {} to {}, which does not hold every value exactly. {}",
         column.name, column.type.ToString(), type.ToString(), kCopyInstead);
  }
  if (const auto role = PlacementRole(schema, index); role && !KeepsSortKeys(column.type, type)) {
    Fail(ErrorCode::kUnsupported,
         "Column '{}' cannot change from {} to {}, because it is a {} column and its rows would "
         "have to move. {}",
         column.name, column.type.ToString(), type.ToString(), *role, kCopyInstead);
  }
  if (index == schema.sequence_column) CheckSequenceType(type);
  if (!KeepsStoredValues(column.type, type)) RefuseIfGeneratesAnother(schema, index, "widened");
}

// What stored values have depended on must stay as it is.
void CheckClausesKept(const TableSchema& schema, size_t index, const ColumnSchema& changed,
                      bool is_marked_key) {
  const ColumnSchema& column = schema.columns[index];
  const auto require = [&](bool is_kept, std::string_view what) {
    if (is_kept) return;
    Fail(ErrorCode::kUnsupported,
         "Column '{}': MODIFY COLUMN cannot {}. Start from the definition in SHOW CREATE TABLE.",
         column.name, what);
  };
  const Partitioning& partitioning = schema.partitioning;
  const bool names_periods =
      !partitioning.auto_unit.empty() && std::ranges::contains(partitioning.columns, index);
  require(!is_marked_key || index < schema.key_count, "add a column to the key");
  require(changed.aggregation == column.aggregation, "change the aggregation");
  require(changed.nullable || !column.nullable, "make a column NOT NULL");
  require(changed.nullable == column.nullable || !names_periods,
          "let the column of an AUTO RANGE be NULL");
  require(changed.generated_sql == column.generated_sql, "add, remove or change an expression");
  require(changed.auto_increment_start == column.auto_increment_start,
          "add, remove or restart AUTO_INCREMENT");
}

// Puts a column before the one that is now at `place`.
void Move(size_t index, size_t place, Columns& columns) {
  const auto column = columns.begin() + index;
  if (place <= index) {
    std::rotate(columns.begin() + place, column, column + 1);
  } else {
    std::rotate(column, column + 1, columns.begin() + place);
  }
}

void EnableSequence(std::span<const ast::Property> properties, TableSchema& schema) {
  if (properties.size() != 1 || properties.front().key != kSequenceTypeProperty) {
    Fail(ErrorCode::kInvalidArgument, "SEQUENCE_LOAD takes one property, '{}'.",
         kSequenceTypeProperty);
  }
  if (schema.sequence_column) {
    Fail(ErrorCode::kInvalidArgument, "The table already has the sequence column '{}'.",
         schema.columns[*schema.sequence_column].name);
  }
  schema.properties[kSequenceTypeProperty] = properties.front().value;
  ChooseSequenceColumn(schema);
}

}  // namespace

void Alter(const ast::AddColumns& add, TableSchema& schema) {
  const size_t visible_count = CountVisible(schema);
  CheckColumnCount(visible_count + add.columns.size());
  const size_t place = add.position ? Resolve(*add.position, schema) : visible_count;
  RearrangeColumns(schema, [&](Columns& columns) {
    for (const ast::ColumnDefinition& definition : add.columns) {
      CheckNameIsFree(schema, definition.name);
      columns.push_back(BuildAddedColumn(definition, schema));
    }
    std::rotate(columns.begin() + place, columns.end() - add.columns.size(), columns.end());
  });
}

void Alter(const ast::DropColumn& drop, TableSchema& schema) {
  const size_t index = FindVisible("DROP COLUMN", schema, drop.name);
  const auto role = index == schema.sequence_column ? "sequence" : PlacementRole(schema, index);
  if (role) {
    Fail(ErrorCode::kUnsupported, "Column '{}' cannot be dropped, because it is a {} column. {}",
         drop.name, *role, kCopyInstead);
  }
  if (CountVisible(schema) == 1) {
    Fail(ErrorCode::kInvalidArgument, "Column '{}' is the table's only one. Use DROP TABLE.",
         drop.name);
  }
  RefuseIfGeneratesAnother(schema, index, "dropped");
  RearrangeColumns(schema, [&](Columns& columns) { columns.erase(columns.begin() + index); });
}

void Alter(const ast::RenameColumn& rename, TableSchema& schema) {
  const size_t index = FindVisible("RENAME COLUMN", schema, rename.name);
  CheckColumnName(rename.new_name);
  if (!absl::EqualsIgnoreCase(rename.name, rename.new_name)) {
    CheckNameIsFree(schema, rename.new_name);
    RefuseIfGeneratesAnother(schema, index, "renamed");
  }
  schema.columns[index].name = rename.new_name;
  if (index == schema.sequence_column) schema.properties[kSequenceColumnProperty] = rename.new_name;
}

void Alter(const ast::ModifyColumn& modify, TableSchema& schema) {
  const size_t index = FindVisible("MODIFY COLUMN", schema, modify.column.name);
  ColumnSchema changed = BuildColumn(modify.column, schema.properties);
  CheckClausesKept(schema, index, changed, modify.column.is_key);
  CheckColumnInModel(changed, index < schema.key_count, schema.model);
  CheckWidening(schema, index, changed.type);

  ColumnSchema& column = schema.columns[index];
  changed.name = column.name;
  changed.id = column.id;
  changed.history = column.history;
  if (!KeepsStoredValues(column.type, changed.type)) {
    changed.history.formers.push_back({.id = column.id, .type = column.type});
    changed.id = schema.next_column_id++;
  }
  column = std::move(changed);
  if (!modify.position) return;
  const size_t place = Resolve(*modify.position, schema);
  RearrangeColumns(schema, [&](Columns& columns) { Move(index, place, columns); });
}

void Alter(const ast::ModifyColumnComment& modify, TableSchema& schema) {
  schema.columns[FindVisible("MODIFY COLUMN", schema, modify.name)].comment = modify.comment;
}

void Alter(const ast::ReorderColumns& reorder, TableSchema& schema) {
  const size_t visible_count = CountVisible(schema);
  std::vector<bool> is_listed(visible_count);
  Columns ordered;
  for (const std::string& name : reorder.names) {
    const size_t index = FindVisible("ORDER BY", schema, name);
    if (is_listed[index]) {
      Fail(ErrorCode::kInvalidArgument, "Column '{}' is named twice in ORDER BY.", name);
    }
    is_listed[index] = true;
    ordered.push_back(schema.columns[index]);
  }
  if (ordered.size() < visible_count) {
    Fail(ErrorCode::kInvalidArgument, "ORDER BY must list every column, and it lacks '{}'.",
         schema.columns[std::ranges::find(is_listed, false) - is_listed.begin()].name);
  }
  RearrangeColumns(schema, [&](Columns& columns) { std::ranges::move(ordered, columns.begin()); });
}

void Alter(const ast::EnableFeature& enable, TableSchema& schema) {
  if (absl::EqualsIgnoreCase(enable.name, "SEQUENCE_LOAD")) {
    EnableSequence(enable.properties, schema);
  } else if (!absl::EqualsIgnoreCase(enable.name, "UPDATE_FLEXIBLE_COLUMNS")) {
    Fail(ErrorCode::kUnsupported,
         "Feature '{}' is not supported. These are: SEQUENCE_LOAD, UPDATE_FLEXIBLE_COLUMNS.",
         Excerpt(enable.name));
  } else if (enable.properties.empty()) {
    schema.properties[kFlexibleUpdatesProperty] = "true";
  } else {
    Fail(ErrorCode::kInvalidArgument, "UPDATE_FLEXIBLE_COLUMNS takes no properties.");
  }
  CheckPropertiesApply(schema);
}

}  // namespace thetis
