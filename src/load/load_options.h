#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <string>
#include <variant>
#include <vector>

#include "load/csv_dialect.h"
#include "load/json_framing.h"
#include "load/load_headers.h"
#include "sql/ast.h"
#include "table/write_options.h"
#include "variant/path.h"

namespace thetis {

struct JsonOptions {
  JsonFraming framing = JsonFraming::kLines;
  // One for each field. Empty if keys are matched by name.
  std::vector<Path> paths;
};

enum class MergeType : uint8_t { kAppend, kDelete, kMerge };

// name = value
struct Assignment {
  std::string name;
  ast::ExprPtr value;
};

// What a Stream Load's headers ask for, apart from its label and comment.
struct LoadOptions {
  std::variant<CsvDialect, JsonOptions> format;

  // The two kinds of entry in `columns`.
  std::vector<std::string> field_names;
  std::vector<Assignment> assignments;
  std::vector<std::string> hidden_columns;
  // Null if absent. The conditions are BOOLEAN and never NULL; the sequence is a name.
  ast::ExprPtr where;
  ast::ExprPtr delete_condition;
  ast::ExprPtr sequence;

  MergeType merge_type = MergeType::kAppend;
  // All but its given columns.
  WriteOptions write;
  std::chrono::seconds timeout = std::chrono::days(3);

  // What the expressions point into.
  std::deque<std::string> texts;
};

// Fails with kInvalidArgument or kSyntax, or with kUnsupported for what only Doris does.
LoadOptions ParseLoadOptions(const LoadHeaders& headers);

}  // namespace thetis
