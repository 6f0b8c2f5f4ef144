#include "base/row_bitmap.h"

#include <algorithm>
#include <roaring/roaring.hh>
#include <utility>

#include "base/error.h"

namespace thetis {
namespace {

using roaring::Roaring;

// A chunk is one of Roaring's containers.
constexpr int kChunkBits = 16;

std::shared_ptr<const Roaring> Share(Roaring rows) {
  if (rows.isEmpty()) return nullptr;
  rows.runOptimize();
  return std::make_shared<const Roaring>(std::move(rows));
}

uint64_t SizeOf(const std::shared_ptr<const Roaring>& chunk) {
  return chunk ? chunk->cardinality() : 0;
}

// Calls `visit` with each chunk that has rows and may have some from `begin` up to `end`.
void ForEachChunk(std::span<const std::shared_ptr<const Roaring>> chunks, uint64_t begin,
                  uint64_t end, const auto& visit) {
  for (uint64_t i = begin >> kChunkBits; i < chunks.size() && (i << kChunkBits) < end; ++i) {
    if (chunks[i]) visit(*chunks[i]);
  }
}

}  // namespace

RowBitmap::RowBitmap(std::vector<Chunk> chunks, uint64_t size) : size_(size) {
  if (size > 0) chunks_ = std::make_shared<const std::vector<Chunk>>(std::move(chunks));
}

std::span<const RowBitmap::Chunk> RowBitmap::chunks() const {
  return chunks_ ? *chunks_ : std::span<const Chunk>();
}

RowBitmap RowBitmap::Of(std::span<const uint32_t> rows) {
  Builder builder;
  for (const uint32_t row : rows) builder.Add(row);
  return builder.Finish();
}

RowBitmap RowBitmap::Parse(std::string_view bytes) {
  if (bytes.empty()) return {};
  auto* parsed = roaring::api::roaring_bitmap_portable_deserialize_safe(bytes.data(), bytes.size());
  if (parsed == nullptr) Fail(ErrorCode::kCorruption, "A set of rows is malformed.");
  const Roaring all(parsed);
  std::vector<Chunk> chunks;
  for (auto row = all.begin(); row != all.end();) {
    const uint64_t number = *row >> kChunkBits;
    const uint64_t end = (number + 1) << kChunkBits;
    Roaring whole_chunk;
    whole_chunk.addRange(number << kChunkBits, end);
    chunks.resize(number);
    chunks.push_back(Share(all & whole_chunk));
    if (end > UINT32_MAX) break;
    row.move_equalorlarger(end);
  }
  return {std::move(chunks), all.cardinality()};
}

std::string RowBitmap::Serialize() const {
  if (empty()) return {};
  Roaring all;
  ForEachChunk(chunks(), 0, UINT64_MAX, [&](const Roaring& chunk) { all |= chunk; });
  std::string bytes(all.getSizeInBytes(), '\0');
  all.write(bytes.data());
  return bytes;
}

bool RowBitmap::contains(uint32_t row) const {
  const size_t number = row >> kChunkBits;
  return number < chunks().size() && chunks()[number] && chunks()[number]->contains(row);
}

uint64_t RowBitmap::CountIn(uint64_t begin, uint64_t end) const {
  uint64_t count = 0;
  ForEachChunk(chunks(), begin, end, [&](const Roaring& chunk) {
    count += roaring::api::roaring_bitmap_range_cardinality(&chunk.roaring, begin, end);
  });
  return count;
}

std::vector<uint32_t> RowBitmap::RowsIn(uint64_t begin, uint64_t end) const {
  std::vector<uint32_t> rows(CountIn(begin, end));
  size_t filled = 0;
  ForEachChunk(chunks(), begin, end, [&](const Roaring& chunk) {
    roaring::api::roaring_uint32_iterator_t row;
    roaring::api::roaring_iterator_init(&chunk.roaring, &row);
    roaring::api::roaring_uint32_iterator_move_equalorlarger(&row, begin);
    filled += roaring::api::roaring_uint32_iterator_read(&row, rows.data() + filled,
                                                         rows.size() - filled);
  });
  return rows;
}

RowBitmap RowBitmap::With(const RowBitmap& other) const {
  if (empty()) return other;
  if (other.empty()) return *this;
  std::vector<Chunk> result = *chunks_;
  result.resize(std::max(result.size(), other.chunks().size()));
  uint64_t size = size_;
  for (size_t i = 0; i < other.chunks().size(); ++i) {
    const Chunk& added = other.chunks()[i];
    if (!added) continue;
    size -= SizeOf(result[i]);
    result[i] = result[i] ? Share(*result[i] | *added) : added;
    size += SizeOf(result[i]);
  }
  return {std::move(result), size};
}

RowBitmap RowBitmap::Without(const RowBitmap& other) const {
  if (chunks_ == other.chunks_) return {};
  if (empty() || other.empty()) return *this;
  std::vector<Chunk> result(chunks().size());
  uint64_t size = 0;
  for (size_t i = 0; i < result.size(); ++i) {
    const Chunk& own = chunks()[i];
    const Roaring* removed = i < other.chunks().size() ? other.chunks()[i].get() : nullptr;
    if (!own || own.get() == removed) continue;
    result[i] = removed != nullptr ? Share(*own - *removed) : own;
    size += SizeOf(result[i]);
  }
  return {std::move(result), size};
}

void RowBitmap::Builder::BeginChunk(uint32_t row) {
  EndChunk();
  chunks_.resize((row >> kChunkBits) + 1);
  chunk_end_ = uint64_t{chunks_.size()} << kChunkBits;
}

void RowBitmap::Builder::EndChunk() {
  if (pending_.empty()) return;
  chunks_.back() = Share(Roaring(pending_.size(), pending_.data()));
  size_ += SizeOf(chunks_.back());
  pending_.clear();
}

RowBitmap RowBitmap::Builder::Finish() {
  EndChunk();
  return {std::move(chunks_), size_};
}

}  // namespace thetis
