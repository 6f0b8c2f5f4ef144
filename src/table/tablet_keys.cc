#include "table/tablet_keys.h"

#include <algorithm>
#include <numeric>

#include "segment/stored_column.h"
#include "table/segment_cache.h"

namespace thetis {

TabletKeys::TabletKeys(SegmentCache& cache, const SegmentSchema& schema,
                       std::span<const TabletSegment> segments)
    : schema_(schema), segments_(segments) {
  readers_.reserve(segments.size());
  for (const TabletSegment& entry : segments) readers_.push_back(cache.Open(entry.segment));
}

bool TabletKeys::MayOverlap(const KeyIndex& stripe) const {
  return std::ranges::any_of(readers_, [&](const auto& reader) {
    const std::span<const KeyIndex> indexes = reader->key_indexes();
    return indexes.front().first_key() <= stripe.last_key() &&
           stripe.first_key() <= indexes.back().last_key();
  });
}

std::vector<std::optional<StoredRow>> TabletKeys::Find(const KeyBatch& keys) const {
  std::vector<std::optional<StoredRow>> rows(keys.size());
  std::vector<uint32_t> unfound(keys.size());
  std::ranges::iota(unfound, 0);
  // Newest first, so that a key is found before the rows that it replaced are read.
  for (uint32_t segment = readers_.size(); segment-- > 0 && !unfound.empty();) {
    const std::vector<KeyMatch> matches =
        FindKeys(*readers_[segment], schema_, segments_[segment].deleted, keys, unfound);
    if (matches.empty()) continue;
    for (const KeyMatch& match : matches) {
      rows[match.key] = {.segment = segment, .stripe = match.stripe, .row = match.row};
    }
    std::erase_if(unfound, [&](uint32_t key) { return rows[key].has_value(); });
  }
  return rows;
}

size_t TabletKeys::WeightOf(const StoredRow& row) const {
  const StripeInfo& stripe = readers_[row.segment]->stripes()[row.stripe];
  return stripe.weight_bytes / stripe.row_count;
}

Buffer<RowRef> TabletKeys::Read(std::span<const std::optional<StoredRow>> rows,
                                const std::vector<bool>& wanted,
                                std::vector<RowBlock>& blocks) const {
  struct Part {
    uint32_t segment;
    uint32_t stripe;
    uint64_t first_row;
    Buffer<StripeRow> rows;
  };
  std::vector<Part> parts;
  // A segment's rows ascend, so only its latest part can grow.
  std::vector<std::optional<size_t>> latest(readers_.size());
  Buffer<RowRef> refs(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    if (!rows[i]) continue;
    const auto [segment, stripe, row] = *rows[i];
    if (!latest[segment] || parts[*latest[segment]].stripe != stripe) {
      latest[segment] = parts.size();
      parts.emplace_back(segment, stripe, readers_[segment]->stripes()[stripe].first_row);
    }
    Part& part = parts[*latest[segment]];
    refs[i] = {.block = static_cast<uint32_t>(blocks.size() + *latest[segment]),
               .row = static_cast<uint32_t>(part.rows.size())};
    part.rows.push_back(row - part.first_row);
  }
  for (const Part& part : parts) {
    blocks.push_back(ReadRows(*readers_[part.segment], schema_, part.stripe, part.rows, wanted));
  }
  return refs;
}

}  // namespace thetis
