#include "catalog/record_codec.h"

#include <array>
#include <bit>
#include <utility>

#include "catalog/segment_files.h"

namespace thetis {
namespace {

using IntegerBytes = std::array<char, sizeof(Int128)>;

void Encode(const PartitionKey& key, records::PartitionKey& out) {
  for (const auto& [kind, value] : key) {
    auto& message = *out.add_values();
    message.set_kind(std::to_underlying(kind));
    if (kind != BoundValue::Kind::kValue) continue;
    if (const auto* integer = std::get_if<Int128>(&value)) {
      message.set_integer(std::string_view(std::bit_cast<IntegerBytes>(*integer)));
    } else if (const auto* number = std::get_if<double>(&value)) {
      message.set_number(*number);
    } else {
      message.set_text(std::get<std::string>(value));
    }
  }
}

PartitionKey Decode(const records::PartitionKey& message) {
  PartitionKey key;
  for (const auto& stored : message.values()) {
    Scalar& value = key.emplace_back(static_cast<BoundValue::Kind>(stored.kind())).value;
    if (stored.has_integer()) {
      IntegerBytes bytes{};
      stored.integer().copy(bytes.data(), bytes.size());
      value = std::bit_cast<Int128>(bytes);
    } else if (stored.has_number()) {
      value = stored.number();
    } else if (stored.has_text()) {
      value = stored.text();
    }
  }
  return key;
}

SegmentPtr DecodeSegment(const records::Segment& message) {
  Segment segment{.id = message.id(),
                  .row_count = message.row_count(),
                  .size_bytes = message.size_bytes(),
                  .tombstones = RowBitmap::Parse(message.tombstones())};
  if (message.has_inline_bytes()) {
    segment.inline_bytes = std::make_shared<std::string>(message.inline_bytes());
  }
  return ShareSegment(std::move(segment));
}

}  // namespace

void Encode(const Table& table, records::Table& out) {
  out.set_id(table.id);
  out.set_name(table.name);
  Encode(*table.schema, *out.mutable_schema());
  for (const PartitionPtr& partition : table.partitions) Encode(*partition, *out.add_partitions());
  for (const PartitionPtr& partition : table.temporary_partitions) {
    Encode(*partition, *out.add_temporary_partitions());
  }
  out.set_auto_increment_limit(table.auto_increment_limit);
}

Table Decode(const records::Table& message, const SegmentsById& known) {
  Table table{.id = message.id(),
              .name = message.name(),
              .auto_increment_limit = message.auto_increment_limit()};
  table.SetSchema(Decode(message.schema()));
  for (const auto& stored : message.partitions()) table.partitions.push_back(Decode(stored, known));
  for (const auto& stored : message.temporary_partitions()) {
    table.temporary_partitions.push_back(Decode(stored, known));
  }
  return table;
}

void Encode(const Partition& partition, records::Partition& out) {
  out.set_id(partition.id);
  out.set_name(partition.name);
  Encode(partition.bounds->low, *out.mutable_low());
  Encode(partition.bounds->high, *out.mutable_high());
  for (const PartitionKey& key : partition.bounds->values) Encode(key, *out.add_values());
  out.set_version(partition.version);
  out.set_version_unix_seconds(partition.version_unix_seconds);
  for (const TabletPtr& tablet : partition.tablets) {
    records::Tablet& message = *out.add_tablets();
    message.set_id(tablet->id);
    for (const TabletSegment& entry : tablet->segments) Encode(entry, *message.add_segments());
  }
}

PartitionPtr Decode(const records::Partition& message, const SegmentsById& known) {
  PartitionBounds bounds{.low = Decode(message.low()), .high = Decode(message.high())};
  for (const auto& key : message.values()) bounds.values.push_back(Decode(key));
  Partition partition{.id = message.id(),
                      .name = message.name(),
                      .bounds = std::make_shared<PartitionBounds>(std::move(bounds)),
                      .version = message.version(),
                      .version_unix_seconds = message.version_unix_seconds()};
  for (const records::Tablet& stored : message.tablets()) {
    Tablet tablet{.id = stored.id()};
    for (const auto& segment : stored.segments()) tablet.segments.push_back(Decode(segment, known));
    partition.tablets.push_back(std::make_shared<Tablet>(std::move(tablet)));
  }
  return std::make_shared<Partition>(std::move(partition));
}

void Encode(const TabletSegment& entry, records::Segment& out) {
  const Segment& segment = *entry.segment;
  out.set_id(segment.id);
  out.set_row_count(segment.row_count);
  out.set_size_bytes(segment.size_bytes);
  if (segment.inline_bytes) out.set_inline_bytes(*segment.inline_bytes);
  if (!segment.tombstones.empty()) out.set_tombstones(segment.tombstones.Serialize());
  if (!entry.deleted.empty()) out.set_deleted(entry.deleted.Serialize());
}

TabletSegment Decode(const records::Segment& message, const SegmentsById& known) {
  const auto found = known.find(message.id());
  return {.segment = found != known.end() ? found->second : DecodeSegment(message),
          .deleted = RowBitmap::Parse(message.deleted())};
}

void Encode(const Recycled& entry, records::Recycled& out) {
  out.set_number(entry.number);
  out.set_drop_unix_seconds(entry.drop_unix_seconds);
  out.set_name(entry.name);
  out.set_database_id(entry.database_id);
  out.set_table_id(entry.table_id);
  if (entry.table) Encode(*entry.table, *out.mutable_table());
  if (entry.partition) Encode(*entry.partition, *out.mutable_partition());
  out.set_went_with_database(entry.went_with_database);
  out.set_is_temporary(entry.is_temporary);
}

Recycled Decode(const records::Recycled& message, const SegmentsById& known) {
  Recycled entry{.number = message.number(),
                 .drop_unix_seconds = message.drop_unix_seconds(),
                 .name = message.name(),
                 .database_id = message.database_id(),
                 .table_id = message.table_id(),
                 .went_with_database = message.went_with_database(),
                 .is_temporary = message.is_temporary()};
  if (message.has_table()) entry.table = std::make_shared<Table>(Decode(message.table(), known));
  if (message.has_partition()) entry.partition = Decode(message.partition(), known);
  return entry;
}

void Encode(const LabelUse& use, records::Label& out) {
  out.set_database_id(use.database_id);
  out.set_name(use.name);
  out.set_transaction_id(use.transaction_id);
  out.set_commit_unix_seconds(use.commit_time.time_since_epoch().count());
}

LabelUse Decode(const records::Label& message) {
  const std::chrono::seconds since_epoch(message.commit_unix_seconds());
  return {.database_id = message.database_id(),
          .name = message.name(),
          .transaction_id = message.transaction_id(),
          .commit_time = std::chrono::sys_seconds(since_epoch)};
}

}  // namespace thetis
