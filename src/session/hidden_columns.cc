#include "session/hidden_columns.h"

#include <utility>

#include "base/error.h"
#include "session/schema_builder.h"
#include "session/table_properties.h"
#include "sql/type_parser.h"

namespace thetis {
namespace {

// Returns its index.
uint32_t AddHidden(ColumnSchema column, TableSchema& schema) {
  column.id = schema.next_column_id++;
  column.is_hidden = true;
  schema.columns.push_back(std::move(column));
  return schema.columns.size() - 1;
}

std::optional<Type> ReadType(std::string_view text) try {
  TokenStream tokens(text);
  Type type = ParseType(tokens);
  return tokens.At(Token::Kind::kEnd) ? std::optional(std::move(type)) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

uint32_t AddSequenceOfType(std::string_view text, TableSchema& schema) {
  const std::optional<Type> type = ReadType(text);
  if (!type) FailProperty(kSequenceTypeProperty, text, "a type, such as BIGINT or DATETIME");
  return AddHidden({.name = std::string(kSequenceColumn), .type = *type}, schema);
}

uint32_t FindSequenceColumn(std::string_view name, const TableSchema& schema) {
  const size_t index = FindColumnIn(kSequenceColumnProperty, schema, name);
  if (schema.columns[index].is_hidden) {
    FailProperty(kSequenceColumnProperty, name, "a column that is not hidden");
  }
  return index;
}

}  // namespace

void AddDeleteSign(TableSchema& schema) {
  schema.delete_sign_column = AddHidden({.name = std::string(kDeleteSignColumn),
                                         .type = {.id = TypeId::kTinyInt},
                                         .nullable = false,
                                         .default_text = "0"},
                                        schema);
}

void ChooseSequenceColumn(TableSchema& schema) {
  const bool by_name = schema.properties.contains(kSequenceColumnProperty);
  const bool by_type = schema.properties.contains(kSequenceTypeProperty);
  if (!by_name && !by_type) return;
  if (by_name && by_type) {
    Fail(ErrorCode::kInvalidArgument, "A table has one sequence column. Give '{}' or '{}'.",
         kSequenceColumnProperty, kSequenceTypeProperty);
  }
  schema.sequence_column =
      by_name ? FindSequenceColumn(schema.properties.at(kSequenceColumnProperty), schema)
              : AddSequenceOfType(schema.properties.at(kSequenceTypeProperty), schema);
  CheckSequenceType(schema.columns[*schema.sequence_column].type);
}

void CheckSequenceType(const Type& type) {
  if (type.is_integer() || type.is_temporal()) return;
  Fail(ErrorCode::kInvalidArgument,
       "A sequence column must be an integer, a DATE or a DATETIME, not {}.", type.ToString());
}

}  // namespace thetis
