#include "segment/document_map_reader.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/hash.h"
#include "segment/document_map.h"
#include "segment/encoding/string_codec.h"
#include "segment/path_filter.h"
#include "segment/path_hash.h"

namespace thetis {
namespace {

size_t ShardCountOf(const Chunk& chunk) {
  return std::max<size_t>(chunk[Section::kMapShardTable].size / sizeof(MapShardStart), 1) - 1;
}

// Both functions give the bytes of an extent in the chunk's leaf filter.
std::string_view ChecksIn(const Chunk& chunk, size_t shard, auto read_offsets, auto read_checks) {
  using Bounds = std::array<uint32_t, 2>;
  const Extent& filter = chunk[Section::kMapLeafFilter];
  const auto [begin, end] =
      LoadFixed<Bounds>(read_offsets(filter.Part(shard * sizeof(uint32_t), sizeof(Bounds))).data());
  const size_t offsets_bytes = (ShardCountOf(chunk) + 1) * sizeof(uint32_t);
  return read_checks(filter.Part(offsets_bytes + (begin * sizeof(uint16_t)),
                                 (uint64_t{end} - begin) * sizeof(uint16_t)));
}

std::string_view KeptChecks(const KeptFilter& kept, PathHash hash) {
  const auto read = [&](Extent part) {
    return kept.bytes.substr(part.offset - (*kept.chunk)[Section::kMapLeafFilter].offset,
                             part.size);
  };
  return ChecksIn(*kept.chunk, hash.ShardAmong(ShardCountOf(*kept.chunk)), read, read);
}

// It does not stop early, so that it runs in vectors.
bool HasCheck(std::string_view checks, uint16_t check) {
  uint16_t found = 0;
  for (size_t i = 0; i < checks.size() / sizeof(check); ++i) {
    found |= LoadFixed<uint16_t>(checks.data() + (i * sizeof(check))) == check ? UINT16_MAX : 0;
  }
  return found != 0;
}

// Whether one starts with the other.
bool Agree(std::string_view left, std::string_view right) {
  const size_t size = std::min(left.size(), right.size());
  return size == 0 ||
         (left[size - 1] == right[size - 1] && left.starts_with(right.substr(0, size)));
}

}  // namespace

DocumentMapFilter::DocumentMapFilter(const ChunkSource& source)
    : source_(source),
      shard_count_(ShardCountOf(source.chunk)),
      offset_reader_(source.NewReader()),
      check_reader_(source.NewReader()) {}

std::string_view DocumentMapFilter::ChecksOf(size_t shard) {
  return ChecksIn(
      source_.chunk, shard, [&](Extent part) { return offset_reader_.Read(part); },
      [&](Extent part) { return check_reader_.Read(part); });
}

bool DocumentMapFilter::MayHaveLeafAt(std::string_view path) {
  constexpr size_t kCacheLineBytes = 64;
  if (shard_count_ == 0) return false;
  const PathHash hash = PathHash::Of(path);
  const auto [own, next] =
      source_.segment.kept_indexes().MapFilters(source_.chunk, source_.counters.bytes_read);
  // Waiting for memory is most of a lookup, and the scan will want the same of the next stripe.
  if (!next.bytes.empty()) {
    const std::string_view ahead = KeptChecks(next, hash);
    for (size_t i = 0; i < ahead.size(); i += kCacheLineBytes) __builtin_prefetch(&ahead[i]);
  }
  return HasCheck(
      own.bytes.empty() ? ChecksOf(hash.ShardAmong(shard_count_)) : KeptChecks(own, hash),
      hash.check());
}

bool DocumentMapFilter::MayHaveLeafUnder(std::string_view path) {
  if (path.empty()) return shard_count_ > 0;
  return PathFilterMayContain(check_reader_, source_.chunk[Section::kMapSubtreeFilter], Hash(path));
}

DocumentMapReader::DocumentMapReader(const ChunkSource& source, DocumentMapFilter& filter,
                                     RowList rows)
    : source_(source),
      filter_(filter),
      rows_(rows),
      table_reader_(source.NewReader()),
      row_reader_(source.NewReader()),
      page_reader_(source.NewReader()) {
  if (IsContiguous(rows) || filter.shard_count() == 0) return;
  wanted_.resize(rows.back() - rows.front() + 1);
  for (const StripeRow row : rows) wanted_[row - rows.front()] = true;
}

void DocumentMapReader::VisitLeaves(std::string_view path, const Visitor& visitor) {
  VisitShard(PathHash::Of(path).ShardAmong(filter_.shard_count()), path, false,
             [&](StripeRow row, std::string_view found, const Leaf& leaf) {
               if (found.size() == path.size()) visitor(row, found, leaf);
             });
}

void DocumentMapReader::VisitSubtree(std::string_view path, const Visitor& visitor) {
  if (filter_.MayHaveLeafUnder(path)) {
    for (size_t shard = 0; shard < filter_.shard_count(); ++shard) {
      VisitShard(shard, path, true, visitor);
    }
  } else if (filter_.MayHaveLeafAt(path)) {
    VisitLeaves(path, visitor);
  }
}

// `read_ahead` is for a caller that goes on to the next shard.
void DocumentMapReader::VisitShard(size_t shard, std::string_view prefix, bool read_ahead,
                                   const Visitor& visitor) {
  // With this many rows, most shards have something wanted.
  constexpr size_t kMinRowsToReadAhead = 32;
  using Bounds = std::array<MapShardStart, 2>;
  const Extent& table = source_.chunk[Section::kMapShardTable];
  const Extent& shards = source_.chunk[Section::kMapShards];
  const Extent bounds = table.Part(shard * sizeof(MapShardStart), sizeof(Bounds));
  const auto [begin, end] =
      LoadFixed<Bounds>(table_reader_.Read(bounds, read_ahead ? table.end() : 0).data());
  const size_t count = end.first_entry - begin.first_entry;
  if (count == 0) return;

  const RowSet row_set = RowSet::WithRepeats(count, source_.stripe_rows);
  const Extent list = shards.Part(begin.pages_offset, end.pages_offset - begin.pages_offset);
  const std::string_view encoded_rows = row_reader_.Read(
      shards.Part(begin.rows_offset, row_set.size_bytes()), read_ahead ? list.offset : 0);
  const size_t first_place =
      row_set.Decode(encoded_rows.data(), rows_.front(), rows_.back() + 1, shard_rows_);
  const auto is_wanted = [&](StripeRow row) { return IsWanted(row); };
  if (std::ranges::none_of(shard_rows_, is_wanted)) return;

  uint64_t ahead_to = 0;
  if (rows_.size() >= kMinRowsToReadAhead) ahead_to = read_ahead ? shards.end() : list.end();
  ReadPageList(page_reader_, list, count, pages_, ahead_to);
  for (const Page& page : pages_) {
    const size_t from = std::max<size_t>(page.first, first_place);
    const size_t to = std::min(page.end(), first_place + shard_rows_.size());
    if (from >= to) continue;
    const RowList rows = RowList(shard_rows_).subspan(from - first_place, to - from);
    if (std::ranges::none_of(rows, is_wanted)) continue;

    ByteReader in(page_reader_.Read(page.extent, ahead_to));
    path_arena_.Clear();
    paths_.resize(rows.size());
    DecodeSomeStrings(in, page.count, from - page.first, path_arena_, paths_);
    bool leaves_decoded = false;
    for (size_t i = 0; i < rows.size(); ++i) {
      std::string_view path = paths_[i];
      if (!IsWanted(rows[i]) || !Agree(path, prefix)) continue;
      if (PathHash::IsStem(path)) path = Restore(path, shard, from + i);
      if (!path.starts_with(prefix)) continue;
      if (!std::exchange(leaves_decoded, true)) leaves_.Decode(in, page.count);
      visitor(rows[i], path, leaves_[from - page.first + i]);
    }
  }
}

// The path of the shard's entry at `place`.
std::string_view DocumentMapReader::Restore(std::string_view stem, size_t shard, size_t place) {
  ByteReader checks(filter_.ChecksOf(shard));
  checks.Take(place * sizeof(uint16_t));
  PathHash::Restore(stem, checks.Fixed<uint16_t>(), shard, filter_.shard_count(), restored_);
  return restored_;
}

}  // namespace thetis
