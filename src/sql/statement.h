// The syntax tree of statements. An empty database name means the current database.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sql/ast.h"
#include "sql/recycle_statement.h"
#include "sql/table_statement.h"
#include "sql/write_statement.h"

namespace thetis::ast {

// Nothing but blanks and comments.
struct Empty {};

struct Explain {
  QueryPtr query;
  bool analyze = false;
};

struct CreateTableAs {
  CreateTable definition;                 // Without columns.
  std::vector<std::string> column_names;  // Empty for the query's.
  QueryPtr query;
};

struct CreateDatabase {
  std::string name;
  bool if_not_exists = false;
};

struct DropDatabase {
  std::string name;
  bool if_exists = false;
  bool force = false;
};

struct Use {
  std::string database;
};

struct ShowDatabases {
  std::optional<std::string> like;
};

struct ShowTables {
  std::string database;
  bool full = false;
  std::optional<std::string> like;
};

// SHOW COLUMNS or DESC
struct ShowColumns {
  TableName table;
  bool is_describe = false;
  bool full = false;
  std::optional<std::string> like;
};

struct ShowCreateTable {
  TableName table;
};

struct ShowCreateDatabase {
  std::string name;
};

struct ShowVariables {
  bool global = false;
  std::optional<std::string> like;
};

struct ShowWarnings {};

// SET NAMES and SET TRANSACTION arrive as assignments to the variables that they stand for.
struct Set {
  struct Assignment {
    SystemVariable variable;
    ExprPtr value;  // A bare word, such as ON, arrives as a string.
  };
  std::vector<Assignment> assignments;
};

struct Kill {
  uint64_t connection_id = 0;
  bool query_only = false;
};

struct CompactTable {
  TableName table;
};

using Statement =
    std::variant<Empty, QueryPtr, Explain, Insert, Update, Delete, Begin, CreateDatabase,
                 DropDatabase, Use, CreateTable, CreateTableLike, CreateTableAs, DropTable,
                 AlterTable, ReplaceTable, ShowDatabases, ShowTables, ShowColumns, ShowCreateTable,
                 ShowCreateDatabase, ShowVariables, ShowWarnings, Set, Commit, Rollback, Kill,
                 CompactTable, AlterPartitions, Truncate, ShowPartitions, ShowTablets, ShowTablet,
                 ShowDynamicPartitionTables, ShowSchemaChanges, RecoverDatabase, RecoverTable,
                 RecoverPartition, EraseRecycled, ShowRecycleBin>;

}  // namespace thetis::ast
