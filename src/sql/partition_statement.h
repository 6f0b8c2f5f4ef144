// The syntax tree of PARTITION BY and of the statements about partitions and tablets.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sql/ast.h"
#include "sql/row_choice.h"

namespace thetis::ast {

struct PartitionValue {
  enum class Kind : uint8_t { kNull, kText, kMax };
  Kind kind = Kind::kNull;
  std::string text;
};

using PartitionTuple = std::vector<PartitionValue>;

// PARTITION name VALUES ...
struct SinglePartition {
  std::string name;
  bool if_not_exists = false;
  // LESS THAN has only `high`, [low, high) both, and IN only `values`.
  PartitionTuple low;
  PartitionTuple high;
  std::vector<PartitionTuple> values;
  std::vector<Property> properties;
  std::optional<uint64_t> bucket_count;
};

// FROM (low) TO (high) INTERVAL step [unit]
struct PartitionSeries {
  PartitionTuple low;
  PartitionTuple high;
  uint64_t step = 1;
  std::string unit;  // Empty for numbers.
};

using PartitionDefinition = std::variant<SinglePartition, PartitionSeries>;

struct PartitionBy {
  bool is_range = false;  // Or else LIST.
  bool is_auto = false;
  std::vector<std::string> columns;
  std::optional<std::string> truncation_unit;  // Of date_trunc(column, unit).
  std::vector<PartitionDefinition> partitions;
};

// As a clause of ALTER TABLE, it stands for MODIFY DISTRIBUTION.
struct Distribution {
  bool is_hash = false;
  std::vector<std::string> columns;  // Empty for RANDOM, and for HASH alone.
  std::optional<uint64_t> bucket_count;
  bool auto_buckets = false;
};

// The clauses of ALTER TABLE.

struct AddPartition {
  PartitionDefinition definition;
  bool is_temporary = false;
  std::optional<Distribution> distribution;
};

struct DropPartition {
  std::string name;
  bool is_temporary = false;
  bool if_exists = false;
  bool force = false;
};

struct ReplacePartitions {
  std::vector<std::string> names;
  std::vector<std::string> temporary_names;
  bool force = false;
  std::vector<Property> properties;
};

struct RenamePartition {
  std::string name;
  std::string new_name;
};

using PartitionClause =
    std::variant<AddPartition, DropPartition, ReplacePartitions, RenamePartition, Distribution>;

struct AlterPartitions {
  TableName table;
  std::vector<PartitionClause> clauses;
};

struct Truncate {
  TableName table;
  std::vector<std::string> partitions;  // Empty for the whole table.
  bool force = false;
};

struct ShowPartitions {
  TableName table;
  bool temporary = false;
  RowChoice choice;
};

struct ShowTablets {
  TableName table;
  std::vector<std::string> partitions;  // Empty for all.
  bool temporary = false;
  RowChoice choice;
};

struct ShowTablet {
  uint64_t id = 0;
};

struct ShowDynamicPartitionTables {
  std::string database;
};

}  // namespace thetis::ast
