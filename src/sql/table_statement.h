// The syntax tree of the statements that define and change tables.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "catalog/schema.h"
#include "sql/ast.h"
#include "sql/partition_statement.h"
#include "sql/row_choice.h"
#include "types/type.h"

namespace thetis::ast {

// One entry of VARIANT<...>.
struct VariantField {
  std::string pattern;
  bool is_glob = true;
  Type type;
  std::string comment;
};

// CURRENT_DATE or CURRENT_TIMESTAMP, in a column's definition.
struct Now {
  bool is_date = false;
  std::optional<uint8_t> scale;  // The 3 of CURRENT_TIMESTAMP(3).
};

struct ColumnDefinition {
  std::string name;
  Type type;
  std::vector<VariantField> variant_fields;
  std::vector<Property> variant_properties;
  bool is_key = false;
  Aggregation aggregation = Aggregation::kNone;
  std::string generated_sql;  // As typed. Empty unless the column is generated.
  bool nullable = true;
  std::optional<int64_t> auto_increment_start;
  // At most one of these two.
  std::optional<Literal> default_value;
  std::optional<Now> default_now;
  std::optional<Now> on_update;
  std::string comment;
};

struct Key {
  KeyModel model = KeyModel::kDuplicate;
  std::vector<std::string> columns;
};

struct CreateTable {
  TableName table;
  bool if_not_exists = false;
  std::vector<ColumnDefinition> columns;
  std::optional<Key> key;
  std::string comment;
  std::optional<PartitionBy> partition_by;
  std::optional<Distribution> distribution;
  std::vector<Property> properties;
};

struct CreateTableLike {
  TableName table;
  bool if_not_exists = false;
  TableName original;
};

struct DropTable {
  TableName table;
  bool if_exists = false;
  bool force = false;
};

// The clauses of ALTER TABLE.

// FIRST, or AFTER a column.
struct ColumnPosition {
  std::optional<std::string> after;
};

struct AddColumns {
  std::vector<ColumnDefinition> columns;
  std::optional<ColumnPosition> position;  // Only for one column.
};

struct DropColumn {
  std::string name;
};

struct RenameColumn {
  std::string name;
  std::string new_name;
};

struct ModifyColumn {
  ColumnDefinition column;
  std::optional<ColumnPosition> position;
};

struct ModifyColumnComment {
  std::string name;
  std::string comment;
};

// ORDER BY
struct ReorderColumns {
  std::vector<std::string> names;
};

struct RenameTable {
  std::string new_name;
};

struct ModifyTableComment {
  std::string comment;
};

struct SetProperties {
  std::vector<Property> properties;
};

struct EnableFeature {
  std::string name;
  std::vector<Property> properties;
};

using AlterClause =
    std::variant<AddColumns, DropColumn, RenameColumn, ModifyColumn, ModifyColumnComment,
                 ReorderColumns, RenameTable, ModifyTableComment, SetProperties, EnableFeature>;

struct AlterTable {
  TableName table;
  std::vector<AlterClause> clauses;
};

// ALTER TABLE ... REPLACE WITH TABLE, which takes no other clause.
struct ReplaceTable {
  TableName table;
  std::string replacement;
  std::vector<Property> properties;
  bool force = false;
};

// SHOW ALTER TABLE COLUMN
struct ShowSchemaChanges {
  std::string database;
  RowChoice choice;
};

}  // namespace thetis::ast
