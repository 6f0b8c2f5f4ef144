#include "session/schema_printer.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <ranges>
#include <vector>

#include "session/partition_printer.h"
#include "session/variant_properties.h"
#include "sql/lexer.h"
#include "sql/model_keywords.h"

namespace thetis {
namespace {

std::string PrintProperties(const Properties& properties, std::string_view separator) {
  return absl::StrJoin(properties, separator, [](std::string* out, const auto& property) {
    absl::StrAppend(out, QuoteString(property.first), " = ", QuoteString(property.second));
  });
}

std::string PrintComment(std::string_view comment) {
  return comment.empty() ? "" : " COMMENT " + QuoteString(comment);
}

std::string PrintVariantTemplate(const VariantLayout& layout) {
  std::string out = "<";
  for (const TemplateField& field : layout.fields) {
    absl::StrAppend(&out, field.is_glob ? "" : "MATCH_NAME ", QuoteString(field.pattern), ": ",
                    field.type.ToString(), PrintComment(field.comment), ", ");
  }
  absl::StrAppend(&out, "PROPERTIES (", PrintProperties(DescribeVariantLayout(layout), ", "), ")>");
  return out;
}

std::string PrintColumn(const ColumnSchema& column) {
  std::string out = absl::StrCat("  ", QuoteName(column.name), " ", column.type.ToString());
  if (column.type.is_variant()) out += PrintVariantTemplate(column.variant);
  if (column.aggregation != Aggregation::kNone) {
    absl::StrAppend(&out, " ", KeywordOf(column.aggregation));
  }
  if (!column.generated_sql.empty()) absl::StrAppend(&out, " AS (", column.generated_sql, ")");
  out += column.nullable ? " NULL" : " NOT NULL";
  if (column.auto_increment_start) {
    absl::StrAppend(&out, " AUTO_INCREMENT(", *column.auto_increment_start, ")");
  }
  if (const std::optional<std::string> value = PrintDefault(column)) {
    const bool is_keyword = column.default_is_now || column.type.id == TypeId::kBitmap;
    absl::StrAppend(&out, " DEFAULT ", is_keyword ? *value : QuoteString(*value));
    if (column.updates_to_now) absl::StrAppend(&out, " ON UPDATE ", *value);
  }
  return out + PrintComment(column.comment);
}

std::string PrintColumns(const TableSchema& schema) {
  std::vector<std::string> lines;
  for (const ColumnSchema& column : schema.columns) {
    if (!column.is_hidden) lines.push_back(PrintColumn(column));
  }
  return absl::StrJoin(lines, ",\n");
}

std::string PrintColumnNames(const TableSchema& schema, const auto& indexes) {
  std::vector<std::string> names;
  names.reserve(indexes.size());
  for (const uint32_t index : indexes) names.push_back(QuoteName(schema.columns[index].name));
  return absl::StrCat("(", absl::StrJoin(names, ", "), ")");
}

std::string PrintDistribution(const TableSchema& schema) {
  return absl::StrCat(
      "DISTRIBUTED BY ",
      schema.hash_columns.empty() ? "RANDOM"
                                  : "HASH" + PrintColumnNames(schema, schema.hash_columns),
      " BUCKETS ", schema.auto_buckets ? "AUTO" : std::to_string(schema.bucket_count));
}

}  // namespace

std::string PrintCreateTable(const Table& table) {
  const TableSchema& schema = *table.schema;
  std::string out = absl::StrCat("CREATE TABLE ", QuoteName(table.name), " (\n",
                                 PrintColumns(schema), "\n) ENGINE=OLAP");
  if (schema.key_count > 0) {
    absl::StrAppend(&out, "\n", KeywordOf(schema.model),
                    PrintColumnNames(schema, std::views::iota(0U, schema.key_count)));
  }
  if (!schema.comment.empty()) out += "\nCOMMENT " + QuoteString(schema.comment);
  out += PrintPartitionBy(table) + "\n" + PrintDistribution(schema);
  if (!schema.properties.empty()) {
    absl::StrAppend(&out, "\nPROPERTIES (\n", PrintProperties(schema.properties, ",\n"), "\n)");
  }
  return out + ";";
}

std::optional<std::string> PrintDefault(const ColumnSchema& column) {
  if (column.default_text && column.type.id == TypeId::kBitmap) return "BITMAP_EMPTY";
  if (!column.default_is_now) return column.default_text;
  if (column.type.id == TypeId::kDate) return "CURRENT_DATE";
  if (column.type.scale == 0) return "CURRENT_TIMESTAMP";
  return absl::StrCat("CURRENT_TIMESTAMP(", int{column.type.scale}, ")");
}

std::string PrintExtra(const ColumnSchema& column, bool is_key) {
  std::vector<std::string_view> words;
  if (!is_key) words.push_back(KeywordOf(column.aggregation));
  if (column.auto_increment_start) words.emplace_back("AUTO_INCREMENT");
  if (!column.generated_sql.empty()) words.emplace_back("STORED GENERATED");
  return absl::StrJoin(words, ",");
}

}  // namespace thetis
