#include "segment/segment_reader.h"

#include <algorithm>
#include <ranges>

#include "segment/encoding/byte_io.h"
#include "segment/encoding/row_set.h"

namespace thetis {

SegmentReader::SegmentReader(std::unique_ptr<ReadableFile> file, uint64_t segment_id,
                             MemoryBudget* index_budget)
    : file_(std::move(file), segment_id), kept_indexes_(file_, index_budget) {
  Guarded([&] {
    const Extent contents = file_.contents();
    if (contents.size < sizeof(Footer)) FailDamaged("it is too short");
    footer_ = LoadFixed<Footer>(
        ReadWhole(contents.Part(contents.size - sizeof(Footer), sizeof(Footer))).data());
    if (footer_.magic != kSegmentMagic) FailDamaged("it does not end in a footer");
  });
  if (footer_.version > kSegmentFormatVersion) {
    Fail(ErrorCode::kUnsupportedFormat,
         "Segment {} has format version {}, and this Thetis reads up to {}. Upgrade Thetis.",
         file_.name(), footer_.version, kSegmentFormatVersion);
  }
}

void SegmentReader::RethrowNamingFile(const Error& error) const {
  if (error.code() != ErrorCode::kCorruption ||
      std::string_view(error.what()).contains(file_.name())) {
    throw error;
  }
  Fail(ErrorCode::kCorruption, "Segment {} is damaged: {}. Restore the file from a copy.",
       file_.name(), error.what());
}

std::string SegmentReader::ReadWhole(Extent extent) const {
  uint64_t bytes_read = 0;
  return std::string(BlockReader(file_, bytes_read).Read(extent));
}

size_t SegmentReader::memory_bytes() const {
  const std::scoped_lock lock(mutex_);
  return memory_bytes_ + kept_indexes_.memory_bytes();
}

void SegmentReader::LoadStripes() const {
  if (!stripes_.empty()) return;
  const std::string table = ReadWhole(footer_.stripe_table);
  std::vector<StripeInfo> stripes;
  uint64_t rows = 0;
  for (ByteReader in(table); !in.empty();) {
    const StripeInfo& stripe = stripes.emplace_back(in.Fixed<StripeInfo>());
    if (stripe.first_row != rows || stripe.row_count == 0 || stripe.row_count > kMaxStripeRows) {
      FailDamaged("a stripe has impossible rows");
    }
    rows += stripe.row_count;
  }
  if (stripes.size() != footer_.stripe_count || rows != footer_.row_count) {
    FailDamaged("its stripes do not match its footer");
  }
  stripes_ = std::move(stripes);
  memory_bytes_ += table.size();
}

std::span<const StripeInfo> SegmentReader::stripes() const {
  const std::scoped_lock lock(mutex_);
  Guarded([&] { LoadStripes(); });
  return stripes_;
}

std::span<const KeyIndex> SegmentReader::key_indexes() const {
  const std::scoped_lock lock(mutex_);
  if (!key_indexes_.empty()) return key_indexes_;
  Guarded([&] {
    LoadStripes();
    key_index_bytes_ = ReadWhole(footer_.key_index);
    std::vector<KeyIndex> indexes;
    indexes.reserve(stripes_.size());
    ByteReader in(key_index_bytes_);
    for (const StripeInfo& stripe : stripes_) indexes.emplace_back(in.Sized(), stripe.row_count);
    key_indexes_ = std::move(indexes);
  });
  // Each short key also has a view of it.
  memory_bytes_ += 4 * key_index_bytes_.size();
  return key_indexes_;
}

SegmentReader::StoredColumn SegmentReader::LoadColumn(uint32_t column_id) const {
  LoadStripes();
  uint64_t bytes_read = 0;
  BlockReader reader(file_, bytes_read);
  const auto info_at = [&](size_t index) {
    const Extent entry = footer_.column_table.Part(index * sizeof(ColumnInfo), sizeof(ColumnInfo));
    return LoadFixed<ColumnInfo>(reader.Read(entry).data());
  };
  const auto indexes = std::views::iota(size_t{0}, footer_.column_table.size / sizeof(ColumnInfo));
  const auto found = std::ranges::lower_bound(indexes, column_id, {},
                                              [&](size_t index) { return info_at(index).id; });
  if (found == indexes.end() || info_at(*found).id != column_id) return {};
  const ColumnInfo info = info_at(*found);

  StoredColumn column{.stored_type = info.stored_type};
  ByteReader in(reader.Read(info.chunk_table));
  for (const StripeInfo& stripe : stripes_) {
    Chunk& chunk = column.chunks.emplace_back();
    chunk.value_count = in.VarintUpTo(stripe.row_count);
    uint64_t offset = in.Varint();
    for (Extent& section : chunk.sections) {
      section = stripe.extent.Part(offset, in.Varint());
      offset += section.size;
    }
  }
  memory_bytes_ += column.chunks.size() * sizeof(Chunk);
  return column;
}

const SegmentReader::StoredColumn& SegmentReader::stored_column(uint32_t column_id) const {
  auto found = columns_.find(column_id);
  if (found == columns_.end()) {
    found = columns_.emplace(column_id, Guarded([&] { return LoadColumn(column_id); })).first;
  }
  return found->second;
}

bool SegmentReader::HasColumn(uint32_t column_id) const {
  const std::scoped_lock lock(mutex_);
  return !stored_column(column_id).chunks.empty();
}

bool SegmentReader::StoresExactly(const SegmentSchema& schema) const {
  return footer_.column_table.size == schema.columns.size() * sizeof(ColumnInfo) &&
         std::ranges::all_of(schema.columns,
                             [&](const SegmentColumn& column) { return HasColumn(column.id); });
}

const Chunk& SegmentReader::chunk(uint32_t column_id, const Type& type, size_t stripe) const {
  const std::scoped_lock lock(mutex_);
  return Guarded([&]() -> const Chunk& {
    const StoredColumn& column = stored_column(column_id);
    if (column.chunks.empty()) FailDamaged("a column is missing");
    if (column.stored_type != StoredTypeOf(type)) FailDamaged("a column has another type");
    return column.chunks[stripe];
  });
}

std::string_view SegmentReader::key_filter(const SegmentSchema& schema, size_t stripe) const {
  const std::scoped_lock lock(mutex_);
  if (stripe < key_filters_.size() && !key_filters_[stripe].empty()) return key_filters_[stripe];
  const SegmentColumn& key = schema.columns.front();
  const StoredColumn* column = &stored_column(key.id);
  for (const ColumnHistory::Former& former : key.history.formers) {
    if (column->chunks.empty()) column = &stored_column(former.id);
  }
  key_filters_.resize(stripes_.size());
  Guarded([&] {
    if (column->chunks.empty() || column->chunks[stripe][kKeyFilterSection].size == 0) {
      FailDamaged("a key filter is missing");
    }
    key_filters_[stripe] = ReadWhole(column->chunks[stripe][kKeyFilterSection]);
  });
  memory_bytes_ += key_filters_[stripe].size();
  return key_filters_[stripe];
}

EncodedStripe SegmentReader::CopyStripe(const SegmentSchema& schema, size_t stripe) const {
  const StripeInfo& info = stripes()[stripe];
  EncodedStripe copy{.row_count = info.row_count, .weight_bytes = info.weight_bytes};
  uint64_t bytes_read = 0;
  Guarded([&] { copy.bytes.append(BlockReader(file_, bytes_read).Read(info.extent)); });
  for (const SegmentColumn& column : schema.columns) {
    for (Extent& section :
         copy.chunks.emplace_back(chunk(column.id, column.type, stripe)).sections) {
      section.offset -= info.extent.offset;
    }
  }
  copy.key_index.append(key_indexes()[stripe].encoded());
  return copy;
}

}  // namespace thetis
