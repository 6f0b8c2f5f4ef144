#include "session/column_roles.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <string>

#include "base/error.h"
#include "query/lowering/syntax.h"
#include "sql/query_parser.h"

namespace thetis {
namespace {

// The names in a generated column's expression, in lower case.
std::vector<std::string> InputsOf(const ColumnSchema& column) {
  std::vector<std::string> names;
  if (column.generated_sql.empty()) return names;
  TokenStream tokens(column.generated_sql);
  query::AnyExpression(*QueryParser(tokens).ParseExpr(), [&](const ast::Expr& expr) {
    if (const auto* named = expr.As<ast::ColumnRef>()) {
      names.push_back(absl::AsciiStrToLower(named->parts.front()));
    }
    return false;
  });
  return names;
}

std::vector<uint32_t*> ColumnIndexesIn(TableSchema& schema) {
  std::vector<uint32_t*> indexes;
  indexes.reserve(schema.hash_columns.size() + schema.partitioning.columns.size());
  for (uint32_t& index : schema.hash_columns) indexes.push_back(&index);
  for (uint32_t& index : schema.partitioning.columns) indexes.push_back(&index);
  if (schema.sequence_column) indexes.push_back(&*schema.sequence_column);
  if (schema.delete_sign_column) indexes.push_back(&*schema.delete_sign_column);
  return indexes;
}

void CheckInputsComeFirst(const TableSchema& schema) {
  absl::flat_hash_set<std::string> earlier;
  for (const ColumnSchema& column : schema.columns) {
    for (const std::string& input : InputsOf(column)) {
      if (earlier.contains(input)) continue;
      Fail(ErrorCode::kInvalidArgument, "Column '{}' is generated from '{}', so it must follow it.",
           column.name, input);
    }
    earlier.insert(absl::AsciiStrToLower(column.name));
  }
}

}  // namespace

std::optional<std::string_view> PlacementRole(const TableSchema& schema, size_t index) {
  if (index < schema.key_count) return "key";
  if (std::ranges::contains(schema.hash_columns, index)) return "bucket";
  if (std::ranges::contains(schema.partitioning.columns, index)) return "partition";
  return std::nullopt;
}

void RefuseIfGeneratesAnother(const TableSchema& schema, size_t index, std::string_view changed) {
  const std::string& name = schema.columns[index].name;
  const std::string lower_name = absl::AsciiStrToLower(name);
  for (const ColumnSchema& column : schema.columns) {
    if (!std::ranges::contains(InputsOf(column), lower_name)) continue;
    Fail(ErrorCode::kUnsupported,
         "Column '{}' cannot be {}, because column '{}' is generated from it. Drop that one first.",
         name, changed, column.name);
  }
}

void RearrangeColumns(TableSchema& schema,
                      const std::function<void(std::vector<ColumnSchema>&)>& edit) {
  std::vector<uint32_t> old_ids;
  old_ids.reserve(schema.columns.size());
  for (const ColumnSchema& column : schema.columns) old_ids.push_back(column.id);
  edit(schema.columns);

  absl::flat_hash_map<uint32_t, uint32_t> positions;
  for (const ColumnSchema& column : schema.columns) positions.emplace(column.id, positions.size());
  for (uint32_t key = 0; key < schema.key_count; ++key) {
    const uint32_t position = positions.at(old_ids[key]);
    if (position == key) continue;
    Fail(ErrorCode::kUnsupported,
         "Moving key column '{}' is not supported. The key's columns stay first, in their order; "
         "put others after them.",
         schema.columns[position].name);
  }
  for (uint32_t* index : ColumnIndexesIn(schema)) *index = positions.at(old_ids[*index]);
  CheckInputsComeFirst(schema);
}

}  // namespace thetis
