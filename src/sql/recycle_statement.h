// The syntax tree of the statements about the recycle bin.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sql/ast.h"
#include "sql/row_choice.h"

namespace thetis::ast {

// What RECOVER brings back.
struct Recovery {
  std::string name;
  std::optional<uint64_t> id;  // Without one, the last of that name to be dropped.
  std::optional<std::string> new_name;
};

struct RecoverDatabase {
  Recovery what;
};

struct RecoverTable {
  std::string database;
  Recovery what;
};

struct RecoverPartition {
  TableName table;
  Recovery what;
};

struct ShowRecycleBin {
  RowChoice choice;
};

// DROP CATALOG RECYCLE BIN WHERE 'column' = id
struct EraseRecycled {
  enum class Column : uint8_t { kDbId, kTableId, kPartitionId };
  Column column = Column::kDbId;
  uint64_t id = 0;
};

}  // namespace thetis::ast
