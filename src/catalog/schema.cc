#include "catalog/schema.h"

#include <absl/strings/match.h>

#include <algorithm>

#include "segment/format.h"
#include "types/datetime.h"

namespace thetis {

std::optional<std::string> ColumnSchema::DefaultAt(
    std::chrono::system_clock::time_point now) const {
  if (!default_is_now) return default_text;
  std::string text;
  AppendDateTime(now.time_since_epoch() / std::chrono::microseconds(1), type.scale, text);
  if (type.id == TypeId::kDate) text.resize(text.find(' '));
  return text;
}

bool ColumnSchema::Continues(uint32_t column_id) const {
  return id == column_id ||
         std::ranges::contains(history.formers, column_id, &ColumnHistory::Former::id);
}

std::optional<size_t> TableSchema::FindColumn(std::string_view name) const {
  for (size_t index = 0; index < columns.size(); ++index) {
    if (absl::EqualsIgnoreCase(columns[index].name, name)) return index;
  }
  return std::nullopt;
}

SegmentSchema SegmentSchemaOf(const TableSchema& table) {
  SegmentSchema schema{.key_count = table.key_count, .has_key_filter = table.has_one_row_per_key()};
  const auto row_store = table.properties.find("store_row_column");
  schema.has_small_pages = row_store != table.properties.end() && row_store->second == "true";
  schema.columns.reserve(table.columns.size());
  for (const ColumnSchema& column : table.columns) {
    schema.columns.push_back({.id = column.id,
                              .type = column.type,
                              .variant = column.variant,
                              .history = column.history});
  }
  return schema;
}

}  // namespace thetis
