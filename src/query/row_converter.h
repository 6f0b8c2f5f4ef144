#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "catalog/schema.h"
#include "query/query_engine.h"
#include "sql/ast.h"
#include "types/column.h"
#include "types/text.h"
#include "variant/json_parser.h"
#include "variant/variant_builder.h"

namespace thetis::query {

// Turns the rows of a write into batches of its target columns. Throws RowError for a value that
// they would not keep as it is.
class RowConverter {
 public:
  explicit RowConverter(std::span<const ColumnSchema* const> targets);

  // Converts a whole batch in place. No row may be waiting for Flush.
  void Convert(std::span<Column> values);

  // Starts a row. The caller then sets each of its columns.
  void AddRow();
  void Set(size_t column, const Column& values, size_t row);
  void Set(size_t column, const ast::Literal& literal);

  // Hands over the rows added since the last call.
  void Flush(const RowConsumer& consume);

 private:
  bool FitsAsItIs(size_t column, const Column& values) const;
  bool TakesNull(size_t column) const;
  void SetText(size_t column, std::string_view text);
  void SetFromVariant(size_t column, std::string_view encoded);
  void SetNull(size_t column);
  [[noreturn]] void Refuse(size_t column, std::string_view cause, ErrorCode code) const;
  [[noreturn]] void Refuse(size_t column, Conversion failure, std::string_view text) const;

  std::span<const ColumnSchema* const> targets_;
  std::vector<Column> batch_;
  size_t row_ = 0;                    // In the batch.
  uint64_t row_number_ = 0;           // In the statement, from 1.
  std::optional<JsonParser> parser_;  // Made when needed.
  VariantBuilder builder_;
  std::string text_;
};

}  // namespace thetis::query
