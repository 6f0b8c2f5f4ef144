#include "session/column_builder.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <set>

#include "base/error.h"
#include "session/variant_properties.h"
#include "sql/model_keywords.h"
#include "variant/value_text.h"

namespace thetis {
namespace {

constexpr size_t kMaxTemplateFields = 10'000;
constexpr std::string_view kHiddenPrefix = "__DORIS_";

void Require(bool holds, std::string_view rule) {
  if (!holds) Fail(ErrorCode::kInvalidArgument, "{}", rule);
}

[[noreturn]] void FailInColumn(std::string_view name, const Error& error) {
  Fail(error.code(), "Column '{}': {}", name, error.what());
}

std::vector<TemplateField> BuildTemplate(std::span<const ast::VariantField> fields) {
  if (fields.size() > kMaxTemplateFields) {
    Fail(ErrorCode::kLimitExceeded, "A template has at most {} paths.", kMaxTemplateFields);
  }
  std::vector<TemplateField> result;
  std::set<std::string_view> patterns;
  for (const ast::VariantField& field : fields) {
    if (field.type.is_variant() || field.type.is_sketch()) {
      Fail(ErrorCode::kInvalidArgument,
           "Path '{}' cannot be declared {}. Leave it out of the template.", Excerpt(field.pattern),
           absl::AsciiStrToUpper(field.type.ToString()));
    }
    if (!patterns.insert(field.pattern).second) {
      Fail(ErrorCode::kInvalidArgument, "Path '{}' is declared twice.", Excerpt(field.pattern));
    }
    result.push_back({.pattern = field.pattern,
                      .is_glob = field.is_glob,
                      .type = field.type,
                      .comment = field.comment});
  }
  return result;
}

void CheckNow(const ast::Now& now, const Type& type) {
  if (now.is_date) {
    Require(type.id == TypeId::kDate, "Only a DATE can default to CURRENT_DATE.");
    return;
  }
  Require(type.id == TypeId::kDateTime, "Only a DATETIME can take CURRENT_TIMESTAMP.");
  if (now.scale.value_or(type.scale) != type.scale) {
    Fail(ErrorCode::kInvalidArgument,
         "The time must have the column's precision: write CURRENT_TIMESTAMP({}).", type.scale);
  }
}

std::optional<std::string> DefaultText(const ast::ColumnDefinition& definition) {
  if (!definition.default_value) return std::nullopt;
  const auto& [kind, text] = *definition.default_value;
  if (kind == ast::Literal::Kind::kNull) {
    Require(definition.nullable, "NOT NULL cannot default to NULL.");
    return std::nullopt;
  }
  Require(!definition.type.is_variant(), "A VARIANT can have no default but NULL.");
  Column probe(definition.type);
  const Conversion conversion = ParseValue(probe, probe.AddRow(), text, Fit::kExact);
  if (conversion != Conversion::kOk) {
    Fail(ErrorCode::kBadValue, "The default {}.",
         DescribeBadValue(conversion, text, definition.type));
  }
  return text;
}

// The clauses that give a column its value when a write does not.
void CheckValueSource(const ast::ColumnDefinition& definition) {
  const bool has_default = definition.default_value || definition.default_now;
  if (definition.default_now) CheckNow(*definition.default_now, definition.type);
  if (definition.on_update) {
    CheckNow(*definition.on_update, definition.type);
    Require(definition.default_now.has_value(), "ON UPDATE needs DEFAULT CURRENT_TIMESTAMP too.");
  }
  if (definition.auto_increment_start) {
    Require(definition.type.id == TypeId::kBigInt && !definition.nullable,
            "AUTO_INCREMENT needs a BIGINT NOT NULL.");
    Require(!has_default, "AUTO_INCREMENT cannot have a DEFAULT.");
  }
  if (!definition.generated_sql.empty()) {
    Require(!has_default && !definition.auto_increment_start,
            "A generated column cannot have a DEFAULT or AUTO_INCREMENT.");
  }
}

void CheckAggregatedType(Aggregation aggregation, const Type& type) {
  switch (aggregation) {
    case Aggregation::kSum:
      return Require(type.is_numeric(), "SUM needs a number.");
    case Aggregation::kMin:
    case Aggregation::kMax:
      return Require(CanBeKey(type) || type.is_floating(),
                     "MIN and MAX need a type whose values have an order. Use REPLACE.");
    case Aggregation::kBitmapUnion:
      return Require(type.id == TypeId::kBitmap, "BITMAP_UNION needs a BITMAP.");
    case Aggregation::kHllUnion:
      return Require(type.id == TypeId::kHll, "HLL_UNION needs an HLL.");
    case Aggregation::kNone:
    case Aggregation::kReplace:
    case Aggregation::kReplaceIfNotNull:
      return;
  }
}

}  // namespace

ColumnSchema BuildColumn(const ast::ColumnDefinition& definition,
                         const Properties& table_properties) {
  CheckColumnName(definition.name);
  try {
    CheckValueSource(definition);
    CheckAggregatedType(definition.aggregation, definition.type);
    ColumnSchema column{.name = definition.name,
                        .type = definition.type,
                        .nullable = definition.nullable,
                        .default_text = DefaultText(definition),
                        .default_is_now = definition.default_now.has_value(),
                        .comment = definition.comment,
                        .aggregation = definition.aggregation,
                        .updates_to_now = definition.on_update.has_value(),
                        .auto_increment_start = definition.auto_increment_start,
                        .generated_sql = definition.generated_sql};
    if (column.type.is_variant()) {
      column.variant =
          MakeVariantLayout(CollectProperties(definition.variant_properties), table_properties);
      column.variant.fields = BuildTemplate(definition.variant_fields);
    }
    return column;
  } catch (const Error& error) {
    FailInColumn(definition.name, error);
  }
}

void CheckColumnInModel(const ColumnSchema& column, bool is_key, KeyModel model) try {
  const Aggregation aggregation = column.aggregation;
  if (model == KeyModel::kAggregate && !is_key) {
    Require(aggregation != Aggregation::kNone,
            "A value column of an AGGREGATE KEY table needs an aggregation, such as SUM or "
            "REPLACE.");
    Require(column.generated_sql.empty() || aggregation == Aggregation::kReplace ||
                aggregation == Aggregation::kReplaceIfNotNull,
            "A generated column's aggregation must be REPLACE or REPLACE_IF_NOT_NULL.");
  } else if (aggregation != Aggregation::kNone) {
    Fail(ErrorCode::kInvalidArgument, "{} is only for the value columns of an AGGREGATE KEY table.",
         KeywordOf(aggregation));
  }
  Require(!column.auto_increment_start || model != KeyModel::kAggregate,
          "An AGGREGATE KEY table cannot have AUTO_INCREMENT.");
  Require(!column.updates_to_now || (model == KeyModel::kUnique && !is_key),
          "ON UPDATE is only for the value columns of a UNIQUE KEY table.");
} catch (const Error& error) {
  FailInColumn(column.name, error);
}

void CheckColumnName(std::string_view name) {
  if (!absl::StartsWithIgnoreCase(name, kHiddenPrefix)) return;
  Fail(ErrorCode::kInvalidArgument,
       "Column '{}' needs another name: those that start with {} are for hidden columns.", name,
       kHiddenPrefix);
}

// Floats have values that are equal but differ, and the others have no order.
bool CanBeKey(const Type& type) {
  return !type.is_floating() && !type.is_variant() && type.id != TypeId::kJson &&
         !type.is_nested() && !type.is_sketch();
}

}  // namespace thetis
