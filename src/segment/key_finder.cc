#include "segment/key_finder.h"

#include <algorithm>
#include <concepts>
#include <memory>
#include <ranges>
#include <utility>

#include "base/hash.h"
#include "segment/path_filter.h"
#include "segment/stored_column.h"

namespace thetis {
namespace {

// About one absent key in 250 passes.
constexpr size_t kFilterBitsPerKey = 12;

// The seed keeps it apart from the hash that chose the bucket.
uint64_t FilterHash(std::string_view sort_key) { return Hash(sort_key, 1); }

// Rows from `begin` up to `end` of a batch.
struct Stretch {
  size_t begin;
  size_t end;
};

// Of `rows`, which ascend in `stored`, those that equal a row of `wanted`; or, if none does, where
// it would be.
Stretch EqualRows(const Column& stored, Stretch rows, const Column& wanted, size_t wanted_row) {
  if (stored.validity() != nullptr || wanted.IsNull(wanted_row)) {
    const auto all = std::views::iota(rows.begin, rows.end);
    const auto is_null = [&](size_t row) { return stored.IsNull(row); };
    const size_t first_value =
        rows.begin + (std::ranges::partition_point(all, is_null) - all.begin());
    if (wanted.IsNull(wanted_row)) return {.begin = rows.begin, .end = first_value};
    rows.begin = first_value;
  }
  return VisitPhysical(stored.physical(), [&]<typename T>(std::type_identity<T>) {
    const auto comparable = [](const T& value) {
      if constexpr (std::same_as<T, StringRef>) {
        return value.view();
      } else {
        return value;
      }
    };
    const auto value = comparable(wanted.values<T>()[wanted_row]);
    const T* values = stored.values<T>().data();
    const T* end = values + rows.end;
    const T* first = std::ranges::lower_bound(values + rows.begin, end, value, {}, comparable);
    // Mostly no row or one is equal.
    const T* last = first;
    while (last < std::min(end, first + 2) && comparable(*last) == value) ++last;
    if (last == first + 2) last = std::ranges::upper_bound(last, end, value, {}, comparable);
    return Stretch{.begin = static_cast<size_t>(first - values),
                   .end = static_cast<size_t>(last - values)};
  });
}

// The rows of a stripe that may have the keys, which are not none.
RowList CandidateRows(const KeyIndex& index, const KeyBatch& keys, std::span<const uint32_t> wanted,
                      Buffer<StripeRow>& storage) {
  // With a key for this many rows, hardly a page can be skipped.
  constexpr size_t kRowsPerKeyWhenDense = 512;
  const RowList all = index.Find(keys.sort_keys[wanted.front()], keys.sort_keys[wanted.back()]);
  if (wanted.size() == 1 || wanted.size() * kRowsPerKeyWhenDense >= all.size()) return all;
  for (const uint32_t key : wanted) {
    const RowList rows = index.Find(keys.sort_keys[key], keys.sort_keys[key]);
    storage.append({storage.empty() ? rows.begin() : std::ranges::upper_bound(rows, storage.back()),
                    rows.end()});
  }
  return storage;
}

// Calls `visit` with each of `wanted` that one of `rows` has, and that row.
void MatchRows(const SegmentReader& segment, const SegmentSchema& schema, size_t stripe,
               RowList rows, const KeyBatch& keys, std::span<const uint32_t> wanted,
               const auto& visit) {
  ScanCounters counters;
  std::vector<std::unique_ptr<ColumnReader>> readers;
  std::vector<Column> stored;
  for (const SegmentColumn& column : std::span(schema.columns).first(schema.key_count)) {
    readers.push_back(OpenColumn(segment, stripe, column, {}, counters));
    stored.emplace_back(column.type);
  }
  auto key = wanted.begin();
  while (!rows.empty() && key != wanted.end()) {
    // Batches that end with their pages are decoded in place.
    const size_t page_end = (rows.front() / kScanBatchRows + 1) * kScanBatchRows;
    const RowList batch(rows.begin(),
                        std::ranges::upper_bound(rows, page_end - 1, {},
                                                 [](StripeRow row) { return size_t{row}; }));
    rows = rows.subspan(batch.size());
    for (size_t column = 0; column < stored.size(); ++column) {
      stored[column].Clear();
      readers[column]->Read(batch, stored[column]);
    }
    for (size_t next = 0; key != wanted.end(); ++key) {
      Stretch equal{.begin = next, .end = batch.size()};
      for (size_t column = 0; column < stored.size(); ++column) {
        equal = EqualRows(stored[column], equal, keys.rows.column(column), *key);
      }
      if (equal.begin == batch.size()) break;
      if (equal.begin < equal.end) visit(*key, batch[equal.begin]);
      next = equal.end;
    }
  }
}

}  // namespace

void EncodeKeyFilter(std::span<const RowBlock* const> blocks, std::span<const RowRef> rows,
                     size_t key_count, Bytes& out) {
  Buffer<uint64_t> hashes;
  hashes.reserve(rows.size());
  std::string key;
  for (const RowRef row : rows) {
    MakeSortKey(*blocks[row.block], row.row, key_count, key);
    hashes.push_back(FilterHash(key));
  }
  EncodePathFilter(hashes, kFilterBitsPerKey, out);
}

KeyBatch::KeyBatch(RowBlock block, size_t key_count)
    : rows(std::move(block)), sort_keys(rows, key_count), hashes(rows.row_count) {
  for (size_t key = 0; key < size(); ++key) hashes[key] = FilterHash(sort_keys[key]);
}

std::vector<KeyMatch> FindKeys(const SegmentReader& segment, const SegmentSchema& schema,
                               const RowBitmap& deleted, const KeyBatch& keys,
                               std::span<const uint32_t> wanted) {
  std::vector<KeyMatch> matches;
  if (wanted.empty()) return matches;
  const auto start_of = [&](uint32_t key) {
    return keys.sort_keys[key].substr(0, KeyIndex::kMaxKeyBytes);
  };
  const std::span<const KeyIndex> indexes = segment.key_indexes();
  Buffer<uint32_t> likely;
  for (auto index =
           std::ranges::lower_bound(indexes, start_of(wanted.front()), {}, &KeyIndex::last_key);
       index != indexes.end() && index->first_key() <= start_of(wanted.back()); ++index) {
    const std::span<const uint32_t> inside(
        std::ranges::lower_bound(wanted, index->first_key(), {}, start_of),
        std::ranges::upper_bound(wanted, index->last_key(), {}, start_of));
    if (inside.empty()) continue;
    const auto stripe = static_cast<uint32_t>(index - indexes.begin());
    const std::string_view filter = segment.key_filter(schema, stripe);
    SiftThroughPathFilter(filter, keys.hashes, inside, likely);
    if (likely.empty()) continue;

    const uint64_t first_row = segment.stripes()[stripe].first_row;
    Buffer<StripeRow> storage;
    segment.Guarded([&] {
      MatchRows(segment, schema, stripe, CandidateRows(*index, keys, likely, storage), keys, likely,
                [&](uint32_t key, StripeRow stripe_row) {
                  const auto row = static_cast<uint32_t>(first_row + stripe_row);
                  if (!deleted.contains(row))
                    matches.push_back({.key = key, .stripe = stripe, .row = row});
                });
    });
  }
  return matches;
}

}  // namespace thetis
