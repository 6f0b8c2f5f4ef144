#include "session/schema_builder.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "session/properties.h"
#include "session/variant_properties.h"
#include "types/text.h"

namespace thetis {
namespace {

constexpr size_t kMaxColumns = 10'000;
constexpr size_t kMaxTemplateFields = 10'000;
constexpr uint32_t kDefaultBucketCount = 10;
constexpr uint32_t kMaxBucketCount = 1024;
constexpr uint32_t kMaxReplicas = 32'767;

constexpr const char* kReplicationNum = "replication_num";
constexpr const char* kReplicationAllocation = "replication_allocation";
constexpr const char* kStorageFormat = "storage_format";

// The sum of "tag.location.a: 2, tag.location.b: 1".
uint64_t CountAllocatedReplicas(std::string_view allocation) {
  uint64_t count = 0;
  for (const std::string_view entry : absl::StrSplit(allocation, ',')) {
    const size_t colon = entry.find(':');
    if (colon == std::string_view::npos ||
        !absl::StripLeadingAsciiWhitespace(entry).starts_with("tag.location.")) {
      FailProperty(kReplicationAllocation, allocation, "like 'tag.location.default: 1'");
    }
    count += ParseIntegerProperty(kReplicationAllocation, entry.substr(colon + 1), 1, kMaxReplicas);
  }
  return count;
}

void CheckTableProperties(const Properties& properties, std::vector<std::string>& warnings) {
  Properties variant_defaults;
  for (const auto& [key, value] : properties) {
    uint64_t replicas = 1;
    if (key == kReplicationNum) {
      replicas = ParseIntegerProperty(key, value, 1, kMaxReplicas);
    } else if (key == kReplicationAllocation) {
      replicas = CountAllocatedReplicas(value);
    } else if (key == kStorageFormat) {
      if (!absl::EqualsIgnoreCase(value, "V2") && !absl::EqualsIgnoreCase(value, "V3")) {
        FailProperty(key, value, "V2 or V3");
      }
    } else if (IsVariantProperty(key)) {
      variant_defaults.emplace(key, value);
    } else {
      Fail(ErrorCode::kUnsupported, "Table property '{}' is not supported. Remove it.",
           Excerpt(key));
    }
    if (replicas > 1) {
      warnings.push_back(
          fmt::format("{} asks for {} copies, but this server keeps one.", key, replicas));
    }
  }
  // They must hold by themselves, even if every column overrides them.
  MakeVariantLayout(variant_defaults, {});
}

std::vector<TemplateField> BuildTemplate(std::span<const ast::VariantField> fields) {
  if (fields.size() > kMaxTemplateFields) {
    Fail(ErrorCode::kLimitExceeded, "A template has at most {} paths.", kMaxTemplateFields);
  }
  std::vector<TemplateField> result;
  std::set<std::string_view> patterns;
  for (const ast::VariantField& field : fields) {
    if (field.type.is_variant()) {
      Fail(ErrorCode::kInvalidArgument,
           "Path '{}' cannot be declared VARIANT. Leave it out of the template.",
           Excerpt(field.pattern));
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

void CheckNowDefault(const ast::ColumnDefinition& definition) {
  const Type& type = definition.type;
  if (type.id != TypeId::kDateTime) {
    Fail(ErrorCode::kInvalidArgument, "Only a DATETIME can default to CURRENT_TIMESTAMP.");
  }
  if (definition.now_scale.value_or(type.scale) != type.scale) {
    Fail(ErrorCode::kInvalidArgument,
         "The default must have the column's precision: write CURRENT_TIMESTAMP({}).", type.scale);
  }
}

std::optional<std::string> DefaultText(const ast::ColumnDefinition& definition) {
  if (!definition.default_value) return std::nullopt;
  const auto& [kind, text] = *definition.default_value;
  if (kind == ast::Literal::Kind::kNull) {
    if (!definition.nullable) Fail(ErrorCode::kInvalidArgument, "NOT NULL cannot default to NULL.");
    return std::nullopt;
  }
  if (definition.type.is_variant()) {
    Fail(ErrorCode::kInvalidArgument, "A VARIANT can have no default but NULL.");
  }
  Column probe(definition.type);
  const Conversion conversion = SetFromText(probe, probe.AddRow(), text, Fit::kExact);
  if (conversion != Conversion::kOk) {
    Fail(ErrorCode::kBadValue, "The default {}.",
         DescribeFailure(conversion, text, definition.type));
  }
  return text;
}

ColumnSchema BuildColumn(const ast::ColumnDefinition& definition, uint32_t id,
                         const Properties& table_properties) try {
  if (definition.default_is_now) CheckNowDefault(definition);
  ColumnSchema column{.id = id,
                      .name = definition.name,
                      .type = definition.type,
                      .nullable = definition.nullable,
                      .default_text = DefaultText(definition),
                      .default_is_now = definition.default_is_now,
                      .comment = definition.comment};
  if (column.type.is_variant()) {
    column.variant =
        MakeVariantLayout(CollectProperties(definition.variant_properties), table_properties);
    column.variant.fields = BuildTemplate(definition.variant_fields);
  }
  return column;
} catch (const Error& error) {
  Fail(error.code(), "Column '{}': {}", definition.name, error.what());
}

// Floats have values that are equal but differ, and a VARIANT has no order.
bool CanBeKey(const Type& type) { return !type.is_floating() && !type.is_variant(); }

std::vector<uint32_t> FindKeyColumns(std::string_view clause, const TableSchema& schema,
                                     std::span<const std::string> names) {
  std::vector<uint32_t> indexes;
  for (const std::string& name : names) {
    const size_t index = FindColumnIn(clause, schema, name);
    const Type& type = schema.columns[index].type;
    if (!CanBeKey(type)) {
      Fail(ErrorCode::kInvalidArgument, "Column '{}' cannot be in {}, because its type is {}.",
           name, clause, type.ToString());
    }
    if (std::ranges::contains(indexes, index)) {
      Fail(ErrorCode::kInvalidArgument, "Column '{}' is named twice in {}.", name, clause);
    }
    indexes.push_back(index);
  }
  return indexes;
}

uint32_t CountKeyColumns(const TableSchema& schema, std::span<const std::string> names) {
  const std::vector<uint32_t> indexes = FindKeyColumns("DUPLICATE KEY", schema, names);
  for (size_t i = 0; i < indexes.size(); ++i) {
    if (indexes[i] != i) {
      Fail(ErrorCode::kInvalidArgument,
           "The key must be the table's first columns, in order: key column {} is '{}', but table "
           "column {} is '{}'.",
           i + 1, names[i], i + 1, schema.columns[i].name);
    }
  }
  return indexes.size();
}

// Doris's key for a table that names none: a short prefix of the columns.
uint32_t CountDefaultKeyColumns(const TableSchema& schema) {
  constexpr size_t kMaxCount = 3;
  constexpr size_t kMaxBytes = 36;
  constexpr size_t kVarcharBytes = 20;
  uint32_t count = 0;
  size_t bytes = 0;
  for (const ColumnSchema& column : schema.columns) {
    const Type& type = column.type;
    if (count == kMaxCount || !CanBeKey(type) || type.id == TypeId::kString) break;
    if (type.id == TypeId::kVarchar) return bytes + kVarcharBytes <= kMaxBytes ? count + 1 : count;
    bytes += type.id == TypeId::kChar ? type.length : WidthOf(type.physical());
    if (bytes > kMaxBytes && count > 0) break;
    ++count;
  }
  return count;
}

void Distribute(const ast::Distribution& distribution, TableSchema& schema) {
  const uint64_t bucket_count = distribution.bucket_count.value_or(kDefaultBucketCount);
  if (bucket_count < 1 || bucket_count > kMaxBucketCount) {
    Fail(ErrorCode::kInvalidArgument, "BUCKETS must be from 1 to {}, not {}.", kMaxBucketCount,
         bucket_count);
  }
  schema.bucket_count = bucket_count;
  schema.hash_columns = FindKeyColumns("DISTRIBUTED BY HASH", schema, distribution.columns);
  if (!distribution.is_hash || !distribution.columns.empty()) return;
  if (schema.key_count == 0) {
    Fail(ErrorCode::kInvalidArgument,
         "HASH without columns hashes the key, and this table has none. Write HASH(column) or "
         "RANDOM.");
  }
  for (uint32_t i = 0; i < schema.key_count; ++i) schema.hash_columns.push_back(i);
}

}  // namespace

TableSchema BuildSchema(const ast::CreateTable& create, std::vector<std::string>& warnings) {
  if (create.columns.size() > kMaxColumns) {
    Fail(ErrorCode::kLimitExceeded, "A table has at most {} columns. A VARIANT holds more fields.",
         kMaxColumns);
  }
  TableSchema schema{.comment = create.comment, .properties = CollectProperties(create.properties)};
  CheckTableProperties(schema.properties, warnings);
  for (const ast::ColumnDefinition& definition : create.columns) {
    if (schema.FindColumn(definition.name)) {
      Fail(ErrorCode::kInvalidArgument, "Column '{}' is defined twice.", definition.name);
    }
    schema.columns.push_back(BuildColumn(definition, schema.columns.size(), schema.properties));
  }
  schema.next_column_id = schema.columns.size();
  schema.key_count = create.duplicate_key ? CountKeyColumns(schema, *create.duplicate_key)
                                          : CountDefaultKeyColumns(schema);
  if (create.distribution) Distribute(*create.distribution, schema);
  return schema;
}

size_t FindColumnIn(std::string_view clause, const TableSchema& schema, std::string_view name) {
  const std::optional<size_t> index = schema.FindColumn(name);
  if (!index) Fail(ErrorCode::kUnknownColumn, "Unknown column '{}' in {}.", name, clause);
  return *index;
}

}  // namespace thetis
