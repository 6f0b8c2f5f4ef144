#include "segment/document_map_writer.h"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "base/hash.h"
#include "segment/document_map.h"
#include "segment/encoding/leaf_page.h"
#include "segment/encoding/string_codec.h"
#include "segment/path_filter.h"
#include "variant/path.h"

namespace thetis {
namespace {

// Finding a path passes over its shard's checks, and one time in about 200 over its pages in vain.
constexpr size_t kMaxPathsPerShard = 384;
// Fewer would not repay a shard's headers.
constexpr size_t kMinEntriesPerShard = 16;
// One document is spread over a page of many shards, so pages are small.
constexpr size_t kPageLeafBytes = size_t{8} << 10;
constexpr size_t kPagePathBytes = size_t{16} << 10;
// A false match costs a read of every shard.
constexpr size_t kSubtreeFilterBits = 32;

size_t DivideUp(size_t total, size_t part) { return (total + part - 1) / part; }

// A counting sort into `out`, which returns where each bucket starts, and the end. `for_each` calls
// its argument with every item, in the order that they are to keep within a bucket.
template <typename T>
Buffer<uint32_t> SortIntoBuckets(auto for_each, size_t bucket_count, auto bucket_of,
                                 Buffer<T>& out) {
  Buffer<uint32_t> starts;
  starts.assign(bucket_count + 1, 0);
  const std::span<uint32_t> ends = std::span(starts).subspan(1);
  for_each([&](const T& item) { ++ends[bucket_of(item)]; });
  uint32_t total = 0;
  for (uint32_t& end : ends) end = std::exchange(total, total + end);

  out.resize(total);
  for_each([&](const T& item) {
    T* const place = &out[ends[bucket_of(item)]++];
    *place = item;
    // The processor cannot follow this many streams by itself.
    __builtin_prefetch(place + 4, 1);
  });
  return starts;
}

}  // namespace

size_t DocumentMapWriter::ChooseShardCount(size_t entry_count) const {
  constexpr size_t kMultiple = PathHash::kShardMultiple;
  const size_t needed = DivideUp(path_count_, kMaxPathsPerShard);
  const size_t asked = std::min(asked_shard_count_, DivideUp(entry_count, kMinEntriesPerShard));
  if (needed <= asked) return asked;
  return needed < kMultiple / 2 ? needed : DivideUp(needed, kMultiple) * kMultiple;
}

// Leaves all in entries_, by shard and then by row. Returns where each shard starts, and the end.
Buffer<uint32_t> DocumentMapWriter::SortIntoShards(size_t shard_count) {
  const Buffer<Entry> early = std::move(entries_);
  Buffer<Entry> late;
  if (!late_entries_.empty()) {
    SortIntoBuckets([&](auto visit) { std::ranges::for_each(late_entries_, visit); }, stripe_rows_,
                    std::mem_fn(&Entry::row), late);
    late_entries_ = {};
  }
  // The last early entry has the greatest row.
  const auto in_order_of_rows = [&](auto visit) {
    const Entry* next = late.begin();
    for (const Entry& entry : early) {
      for (; next != late.end() && next->row() < entry.row(); ++next) visit(*next);
      visit(entry);
    }
  };
  const auto shard_of = [=](const Entry& entry) { return entry.hash().ShardAmong(shard_count); };
  return SortIntoBuckets(in_order_of_rows, shard_count, shard_of, entries_);
}

void DocumentMapWriter::WriteRows(std::span<const Entry> shard, Bytes& out) {
  rows_.resize(shard.size());
  std::ranges::transform(shard, rows_.begin(), &Entry::row);
  RowSet::WithRepeats(rows_.size(), stripe_rows_).Encode(rows_, out);
}

void DocumentMapWriter::EncodePage(Bytes& out) {
  EncodeStrings(paths_, out);
  EncodeLeafPage({tags_, words_}, out);
  paths_.clear();
  tags_.clear();
  words_.clear();
}

void DocumentMapWriter::WritePages(std::span<const Entry> shard, bool as_stems, Bytes& out) {
  constexpr ptrdiff_t kPrefetchDistance = 32;
  size_t path_bytes = 0;
  size_t leaf_bytes = 0;
  for (const Entry& entry : shard) {
    if (entries_.end() - &entry > kPrefetchDistance) (&entry)[kPrefetchDistance].path.Prefetch();
    const std::string_view path = entry.path.view();
    if (entry.is_new()) {
      ForEachAncestor(path, [&](std::string_view above) { subtree_hashes_.insert(Hash(above)); });
    }
    paths_.push_back(as_stems ? PathHash::StemOf(path) : path);
    tags_.push_back(entry.tag());
    words_.push_back(entry.word);
    path_bytes += paths_.back().size();
    if (HasBytes(entry.tag())) leaf_bytes += UnpackBytes(entry.word).size();

    const size_t count = paths_.size();
    if (count == shard.size()) {
      PageListWriter::BeginUnindexed(out);
      EncodePage(out);
      return;
    }
    if (path_bytes >= kPagePathBytes || leaf_bytes >= kPageLeafBytes || count == kMaxPageValues ||
        &entry == &shard.back()) {
      EncodePage(list_.page());
      list_.EndPage(count, {});
      path_bytes = leaf_bytes = 0;
    }
  }
  if (!shard.empty()) list_.Finish(out);
}

void DocumentMapWriter::Finish(Chunk& chunk, Bytes& stripe) {
  const size_t entry_count = entries_.size() + late_entries_.size();
  const size_t shard_count = ChooseShardCount(entry_count);
  // Where paths seldom recur, each entry has a check, which can then stand for part of its path.
  const bool checks_each_entry = path_count_ * 2 > entry_count;
  const bool as_stems = checks_each_entry && shard_count % PathHash::kShardMultiple == 0;

  size_t start = stripe.size();
  Buffer<MapShardStart> table;
  Buffer<uint32_t> first_checks;
  Buffer<uint16_t> checks;
  if (shard_count > 0) {
    const Buffer<uint32_t> starts = SortIntoShards(shard_count);
    // One more shard, which is empty, marks the ends.
    const auto entries_of = [&](size_t shard) {
      return std::span(&entries_[starts[shard]],
                       starts[std::min(shard + 1, shard_count)] - starts[shard]);
    };
    checks.reserve(checks_each_entry ? entry_count : path_count_);
    // The rows lie together, because finding one document reads them all.
    for (size_t shard = 0; shard <= shard_count; ++shard) {
      table.push_back({.rows_offset = static_cast<uint32_t>(stripe.size() - start),
                       .first_entry = starts[shard]});
      WriteRows(entries_of(shard), stripe);
      first_checks.push_back(checks.size());
      for (const Entry& entry : entries_of(shard)) {
        if (checks_each_entry || entry.is_new()) checks.push_back(entry.hash().check());
      }
    }
    for (size_t shard = 0; shard <= shard_count; ++shard) {
      table[shard].pages_offset = stripe.size() - start;
      WritePages(entries_of(shard), as_stems, stripe);
    }
  }
  chunk.EndSection(Section::kMapShards, start, stripe);

  start = stripe.size();
  stripe.append(table.bytes());
  chunk.EndSection(Section::kMapShardTable, start, stripe);

  start = stripe.size();
  stripe.append(first_checks.bytes());
  stripe.append(checks.bytes());
  chunk.EndSection(Section::kMapLeafFilter, start, stripe);

  start = stripe.size();
  EncodePathFilter(std::vector(subtree_hashes_.begin(), subtree_hashes_.end()), kSubtreeFilterBits,
                   stripe);
  chunk.EndSection(Section::kMapSubtreeFilter, start, stripe);
}

}  // namespace thetis
