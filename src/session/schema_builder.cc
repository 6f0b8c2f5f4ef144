#include "session/schema_builder.h"

#include <algorithm>

#include "base/error.h"
#include "session/column_builder.h"
#include "session/hidden_columns.h"
#include "session/key_builder.h"
#include "session/partition_builder.h"
#include "session/table_properties.h"

namespace thetis {
namespace {

constexpr size_t kMaxColumns = 10'000;

void BuildColumns(std::span<const ast::ColumnDefinition> definitions, TableSchema& schema) {
  CheckColumnCount(definitions.size());
  for (const ast::ColumnDefinition& definition : definitions) {
    if (schema.FindColumn(definition.name)) {
      Fail(ErrorCode::kInvalidArgument, "Column '{}' is defined twice.", definition.name);
    }
    schema.columns.push_back(BuildColumn(definition, schema.properties));
    schema.columns.back().id = schema.next_column_id++;
  }
  const auto counts = [](const ColumnSchema& column) {
    return column.auto_increment_start.has_value();
  };
  if (std::ranges::count_if(schema.columns, counts) > 1) {
    Fail(ErrorCode::kInvalidArgument, "A table has at most one AUTO_INCREMENT column.");
  }
}

}  // namespace

TableSchema BuildSchema(const ast::CreateTable& create,
                        std::span<const ast::ColumnDefinition> columns,
                        std::vector<std::string>& warnings) {
  TableSchema schema{.comment = create.comment,
                     .properties = ReadTableProperties(create.properties, warnings)};
  BuildColumns(columns, schema);
  BuildKey(create.key, columns, schema);
  for (size_t i = 0; i < schema.columns.size(); ++i) {
    CheckColumnInModel(schema.columns[i], i < schema.key_count, schema.model);
  }
  if (create.partition_by) schema.partitioning = BuildPartitioning(*create.partition_by, schema);
  BuildDistribution(create.distribution, schema);
  CheckPropertiesApply(schema);
  if (schema.model == KeyModel::kUnique) {
    // Tools look for it in SHOW CREATE TABLE.
    schema.properties.emplace(kMergeOnWriteProperty, "true");
    AddDeleteSign(schema);
    ChooseSequenceColumn(schema);
  }
  return schema;
}

void CheckColumnCount(size_t count) {
  if (count <= kMaxColumns) return;
  Fail(ErrorCode::kLimitExceeded, "A table has at most {} columns. A VARIANT holds more fields.",
       kMaxColumns);
}

size_t FindColumnIn(std::string_view clause, const TableSchema& schema, std::string_view name) {
  const std::optional<size_t> index = schema.FindColumn(name);
  if (!index) Fail(ErrorCode::kUnknownColumn, "Unknown column '{}' in {}.", Excerpt(name), clause);
  return *index;
}

}  // namespace thetis
