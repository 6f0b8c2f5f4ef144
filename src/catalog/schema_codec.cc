#include "catalog/schema_codec.h"

#include <memory>
#include <utility>
#include <vector>

namespace thetis {
namespace {

void Encode(const Type& type, records::Type& out) {
  out.set_id(std::to_underlying(type.id));
  out.set_precision(type.precision);
  out.set_scale(type.scale);
  out.set_length(type.length);
  if (!type.fields) return;
  for (const TypeField& field : *type.fields) {
    auto& message = *out.add_fields();
    message.set_name(field.name);
    Encode(field.type, *message.mutable_type());
  }
}

Type Decode(const records::Type& message) {
  Type type{.id = static_cast<TypeId>(message.id()),
            .precision = static_cast<uint8_t>(message.precision()),
            .scale = static_cast<uint8_t>(message.scale()),
            .length = message.length()};
  std::vector<TypeField> fields;
  for (const auto& field : message.fields())
    fields.emplace_back(field.name(), Decode(field.type()));
  if (!fields.empty()) type.fields = std::make_shared<std::vector<TypeField>>(std::move(fields));
  return type;
}

void Encode(const VariantLayout& layout, records::VariantLayout& out) {
  for (const TemplateField& field : layout.fields) {
    auto& message = *out.add_fields();
    message.set_pattern(field.pattern);
    message.set_is_glob(field.is_glob);
    Encode(field.type, *message.mutable_type());
    message.set_comment(field.comment);
  }
  out.set_doc_mode(layout.doc_mode);
  out.set_hash_shard_count(layout.hash_shard_count);
  out.set_materialization_min_rows(layout.materialization_min_rows);
  out.set_max_subcolumns_count(layout.max_subcolumns_count);
}

VariantLayout Decode(const records::VariantLayout& message) {
  VariantLayout layout{.doc_mode = message.doc_mode(),
                       .hash_shard_count = message.hash_shard_count(),
                       .materialization_min_rows = message.materialization_min_rows(),
                       .max_subcolumns_count = message.max_subcolumns_count()};
  for (const auto& field : message.fields()) {
    layout.fields.push_back({.pattern = field.pattern(),
                             .is_glob = field.is_glob(),
                             .type = Decode(field.type()),
                             .comment = field.comment()});
  }
  return layout;
}

void Encode(const ColumnSchema& column, records::Column& out) {
  out.set_id(column.id);
  out.set_name(column.name);
  Encode(column.type, *out.mutable_type());
  out.set_nullable(column.nullable);
  if (column.default_text) out.set_default_text(*column.default_text);
  out.set_default_is_now(column.default_is_now);
  out.set_comment(column.comment);
  if (column.type.is_variant()) Encode(column.variant, *out.mutable_variant());
  out.set_aggregation(std::to_underlying(column.aggregation));
  out.set_is_hidden(column.is_hidden);
  out.set_updates_to_now(column.updates_to_now);
  if (column.auto_increment_start) out.set_auto_increment_start(*column.auto_increment_start);
  out.set_generated_sql(column.generated_sql);
  for (const ColumnHistory::Former& former : column.history.formers) {
    auto& message = *out.add_formers();
    message.set_id(former.id);
    Encode(former.type, *message.mutable_type());
  }
  if (column.history.backfill_text) out.set_backfill_text(*column.history.backfill_text);
}

ColumnSchema Decode(const records::Column& message) {
  ColumnSchema column{.id = message.id(),
                      .name = message.name(),
                      .type = Decode(message.type()),
                      .nullable = message.nullable(),
                      .default_is_now = message.default_is_now(),
                      .comment = message.comment(),
                      .aggregation = static_cast<Aggregation>(message.aggregation()),
                      .is_hidden = message.is_hidden(),
                      .updates_to_now = message.updates_to_now(),
                      .generated_sql = message.generated_sql()};
  if (message.has_default_text()) column.default_text = message.default_text();
  if (message.has_variant()) column.variant = Decode(message.variant());
  if (message.has_auto_increment_start())
    column.auto_increment_start = message.auto_increment_start();
  for (const auto& former : message.formers()) {
    column.history.formers.push_back({.id = former.id(), .type = Decode(former.type())});
  }
  if (message.has_backfill_text()) column.history.backfill_text = message.backfill_text();
  return column;
}

void Encode(const Partitioning& partitioning, records::Partitioning& out) {
  out.set_kind(std::to_underlying(partitioning.kind));
  for (const uint32_t column : partitioning.columns) out.add_columns(column);
  out.set_is_auto(partitioning.is_auto);
  out.set_auto_unit(partitioning.auto_unit);
}

Partitioning Decode(const records::Partitioning& message) {
  return {.kind = static_cast<Partitioning::Kind>(message.kind()),
          .columns = {message.columns().begin(), message.columns().end()},
          .is_auto = message.is_auto(),
          .auto_unit = message.auto_unit()};
}

}  // namespace

void Encode(const TableSchema& schema, records::TableSchema& out) {
  for (const ColumnSchema& column : schema.columns) Encode(column, *out.add_columns());
  out.set_key_count(schema.key_count);
  for (const uint32_t column : schema.hash_columns) out.add_hash_columns(column);
  out.set_bucket_count(schema.bucket_count);
  out.set_comment(schema.comment);
  for (const auto& [name, value] : schema.properties) {
    auto& property = *out.add_properties();
    property.set_name(name);
    property.set_value(value);
  }
  out.set_auto_buckets(schema.auto_buckets);
  out.set_model(std::to_underlying(schema.model));
  if (schema.sequence_column) out.set_sequence_column(*schema.sequence_column);
  if (schema.delete_sign_column) out.set_delete_sign_column(*schema.delete_sign_column);
  Encode(schema.partitioning, *out.mutable_partitioning());
  out.set_next_column_id(schema.next_column_id);
}

TableSchema Decode(const records::TableSchema& message) {
  TableSchema schema{.key_count = message.key_count(),
                     .hash_columns = {message.hash_columns().begin(), message.hash_columns().end()},
                     .bucket_count = message.bucket_count(),
                     .comment = message.comment(),
                     .auto_buckets = message.auto_buckets(),
                     .model = static_cast<KeyModel>(message.model()),
                     .partitioning = Decode(message.partitioning()),
                     .next_column_id = message.next_column_id()};
  if (message.has_sequence_column()) schema.sequence_column = message.sequence_column();
  if (message.has_delete_sign_column()) schema.delete_sign_column = message.delete_sign_column();
  for (const auto& column : message.columns()) schema.columns.push_back(Decode(column));
  for (const auto& property : message.properties()) {
    schema.properties.emplace(property.name(), property.value());
  }
  return schema;
}

}  // namespace thetis
