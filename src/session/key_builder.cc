#include "session/key_builder.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/error.h"
#include "session/column_builder.h"
#include "session/schema_builder.h"
#include "session/table_properties.h"
#include "sql/model_keywords.h"

namespace thetis {
namespace {

constexpr uint32_t kDefaultBucketCount = 10;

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

uint32_t CountKeyColumns(const TableSchema& schema, const ast::Key& key) {
  const std::vector<uint32_t> indexes = FindKeyColumns(KeywordOf(key.model), schema, key.columns);
  for (size_t i = 0; i < indexes.size(); ++i) {
    if (indexes[i] != i) {
      Fail(ErrorCode::kInvalidArgument,
           "The key must be the table's first columns, in order: key column {} is '{}', but table "
           "column {} is '{}'.",
           i + 1, key.columns[i], i + 1, schema.columns[i].name);
    }
  }
  return indexes.size();
}

// The key that the columns' own clauses describe, which may have no columns.
ast::Key ImpliedKey(std::span<const ast::ColumnDefinition> definitions) {
  const auto is_aggregated = [](const ast::ColumnDefinition& definition) {
    return definition.aggregation != Aggregation::kNone;
  };
  const bool aggregates = std::ranges::any_of(definitions, is_aggregated);
  ast::Key key{.model = aggregates ? KeyModel::kAggregate : KeyModel::kDuplicate};
  for (const ast::ColumnDefinition& definition : definitions) {
    if (aggregates && is_aggregated(definition)) break;
    if (aggregates || definition.is_key) key.columns.push_back(definition.name);
  }
  if (aggregates && key.columns.empty()) {
    Fail(ErrorCode::kInvalidArgument,
         "A table with aggregations needs a key. Start it with a column that has no aggregation.");
  }
  return key;
}

void HashColumns(std::span<const std::string> names, TableSchema& schema) {
  schema.hash_columns = FindKeyColumns("DISTRIBUTED BY HASH", schema, names);
  for (const uint32_t index : schema.hash_columns) {
    if (index < schema.key_count || !schema.has_one_row_per_key()) continue;
    Fail(ErrorCode::kInvalidArgument,
         "Column '{}' cannot be in DISTRIBUTED BY HASH, because it is not in the {}. All rows of a "
         "key must go to one bucket.",
         schema.columns[index].name, KeywordOf(schema.model));
  }
}

void HashKey(TableSchema& schema) {
  if (schema.key_count == 0) {
    Fail(ErrorCode::kInvalidArgument,
         "HASH without columns hashes the key, and this table has none. Write HASH(column) or "
         "RANDOM.");
  }
  schema.hash_columns.resize(schema.key_count);
  std::ranges::iota(schema.hash_columns, 0);
}

}  // namespace

void BuildKey(const std::optional<ast::Key>& key,
              std::span<const ast::ColumnDefinition> definitions, TableSchema& schema) {
  const ast::Key chosen = key ? *key : ImpliedKey(definitions);
  schema.model = chosen.model;
  if (!chosen.columns.empty()) {
    schema.key_count = CountKeyColumns(schema, chosen);
  } else if (!IsEnabled(schema.properties, kWithoutKeysProperty)) {
    schema.key_count = CountDefaultKeyColumns(schema);
  }
  for (const ast::ColumnDefinition& definition : definitions.subspan(schema.key_count)) {
    if (!definition.is_key) continue;
    Fail(ErrorCode::kInvalidArgument, "Column '{}' is marked KEY, but is not in the {}.",
         definition.name, KeywordOf(schema.model));
  }
}

uint32_t CheckBucketCount(uint64_t count) {
  if (count < 1 || count > kMaxBucketCount) {
    Fail(ErrorCode::kInvalidArgument, "BUCKETS must be from 1 to {}, not {}.", kMaxBucketCount,
         count);
  }
  return count;
}

uint32_t CountBuckets(const ast::Distribution& distribution, const Properties& properties) {
  if (distribution.auto_buckets) return EstimateBucketCount(properties);
  return CheckBucketCount(distribution.bucket_count.value_or(kDefaultBucketCount));
}

void BuildDistribution(const std::optional<ast::Distribution>& distribution, TableSchema& schema) {
  if (distribution) {
    schema.auto_buckets = distribution->auto_buckets;
    schema.bucket_count = CountBuckets(*distribution, schema.properties);
    if (!distribution->is_hash && schema.model == KeyModel::kUnique) {
      Fail(ErrorCode::kInvalidArgument,
           "A UNIQUE KEY table cannot be DISTRIBUTED BY RANDOM, because all rows of a key must go "
           "to one bucket. Write HASH.");
    }
  }
  if (distribution && !distribution->columns.empty()) {
    HashColumns(distribution->columns, schema);
  } else if (schema.has_one_row_per_key() || (distribution && distribution->is_hash)) {
    HashKey(schema);
  }
}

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

}  // namespace thetis
