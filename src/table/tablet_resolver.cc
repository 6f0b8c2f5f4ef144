#include "table/tablet_resolver.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <utility>

#include "segment/stored_column.h"
#include "segment/stripe_cursor.h"
#include "table/segment_builder.h"
#include "table/segment_cache.h"
#include "table/storage.h"
#include "table/tablet_keys.h"
#include "table/value_merger.h"

namespace thetis {
namespace {

using Matches = std::vector<std::optional<StoredRow>>;

size_t Total(std::span<const uint32_t> weights) {
  return std::accumulate(weights.begin(), weights.end(), size_t{0});
}

KeyBatch KeysOf(Blocks blocks, std::span<const RowRef> rows, size_t key_count) {
  RowBlock keys{.row_count = rows.size()};
  for (size_t column = 0; column < key_count; ++column) {
    keys.columns.emplace_back(GatherColumn(blocks, column, rows));
  }
  return {std::move(keys), key_count};
}

// Some of a write's groups, each after its key's stored row.
struct Slice {
  Slice(const TabletKeys& tablet, Blocks new_blocks, const KeyGroups& new_groups, size_t first,
        std::span<const std::optional<StoredRow>> matches, const std::vector<bool>& needed)
      : blocks(new_blocks.begin(), new_blocks.end()) {
    const bool needs_stored = std::ranges::contains(needed, true);
    const Buffer<RowRef> refs =
        needs_stored ? tablet.Read(matches, needed, stored) : Buffer<RowRef>();
    for (const RowBlock& block : stored) blocks.push_back(&block);
    for (size_t i = 0; i < matches.size(); ++i) {
      if (needs_stored && matches[i]) {
        groups.rows.push_back({.block = static_cast<uint32_t>(new_blocks.size() + refs[i].block),
                               .row = refs[i].row});
      }
      groups.rows.append(new_groups[first + i]);
      groups.EndGroup();
    }
  }

  std::vector<RowBlock> stored;
  std::vector<const RowBlock*> blocks;
  KeyGroups groups;
};

// A key that a new segment shares with the tablet.
struct Meeting {
  StoredRow stored;
  uint32_t new_row;
  bool stored_wins;
};

std::vector<Meeting> MeetStripe(const Table& table, const TabletKeys& tablet,
                                const SegmentReader& segment, const RowBitmap& deleted,
                                size_t stripe) {
  const TableSchema& schema = *table.schema;
  const StripeInfo& info = segment.stripes()[stripe];
  Buffer<StripeRow> storage;
  const RowList rows = WithoutHidden(RowRange(0, info.row_count), info.first_row, deleted, storage);
  if (rows.empty() || !tablet.MayOverlap(segment.key_indexes()[stripe])) return {};

  const std::optional<uint32_t> sequence = schema.sequence_column;
  std::vector<bool> sequence_alone(schema.columns.size());
  if (sequence) sequence_alone[*sequence] = true;
  std::vector<bool> wanted = sequence_alone;
  std::fill_n(wanted.begin(), schema.key_count, true);
  const KeyBatch keys(ReadRows(segment, *table.segment_schema, stripe, rows, wanted),
                      schema.key_count);
  const Matches matches = tablet.Find(keys);
  std::vector<RowBlock> stored;
  const Buffer<RowRef> refs =
      sequence ? tablet.Read(matches, sequence_alone, stored) : Buffer<RowRef>();

  std::vector<Meeting> meetings;
  for (size_t i = 0; i < matches.size(); ++i) {
    if (!matches[i]) continue;
    meetings.push_back(
        {.stored = *matches[i],
         .new_row = static_cast<uint32_t>(info.first_row + rows[i]),
         .stored_wins = sequence && IsLess(keys.rows.column(*sequence), i,
                                           stored[refs[i].block].column(*sequence), refs[i].row)});
  }
  return meetings;
}

}  // namespace

TabletResolver::TabletResolver(Storage& storage, const Table& table, Tablet tablet,
                               bool log_has_room)
    : storage_(storage),
      table_(table),
      schema_(*table.schema),
      tablet_(std::move(tablet)),
      log_has_room_(log_has_room) {}

void TabletResolver::Delete(uint64_t segment_id, RowBitmap rows, const RowMoves* moves) {
  const auto overlaps = [&](const RowBitmap& other) {
    return rows.Without(other).size() < rows.size();
  };
  const auto id_of = [](const TabletSegment& entry) { return entry.segment->id; };
  auto entry = std::ranges::find(tablet_.segments, segment_id, id_of);
  while (entry == tablet_.segments.end()) {
    const RowMoves::Move* move = moves != nullptr ? moves->Find(segment_id) : nullptr;
    if (move == nullptr || overlaps(move->rows.left_out)) FailConflict();
    rows = move->rows.Map(rows);
    segment_id = move->to_id;
    entry = std::ranges::find(tablet_.segments, segment_id, id_of);
  }
  if (overlaps(entry->deleted)) FailConflict();
  entry->deleted = entry->deleted.With(rows);
  DropDeletedSegments();
}

void TabletResolver::AddRows(Blocks blocks, UpdateRules rules, const BlockKeys& keys,
                             Buffer<RowRef> rows) {
  if (schema_.has_one_row_per_key()) {
    FoldGroups(blocks, rules, keys.Group(std::move(rows)));
    return;
  }
  const PickedRows picked{.rows = keys.Sort(std::move(rows))};
  const SegmentSchema& columns = *table_.segment_schema;
  PendingSegment output(storage_, columns,
                        HomeFor(Total(picked.Weights(blocks, columns.columns.size()))));
  SegmentBuilder(storage_, columns, blocks).Write(picked, picked.rows.size(), output);
  Install({}, {.segment = written_.emplace_back(output.Finish({}))});
}

void TabletResolver::FoldGroups(Blocks blocks, UpdateRules rules, const KeyGroups& groups) {
  const SegmentSchema& columns = *table_.segment_schema;
  PickedRows last_rows;
  for (size_t group = 0; group < groups.size(); ++group)
    last_rows.rows.push_back(groups[group].back());
  const TabletKeys tablet(storage_.segments(), columns, tablet_.segments);
  const Matches matches = tablet.Find(KeysOf(blocks, last_rows.rows, schema_.key_count));

  Buffer<uint32_t> weights = last_rows.Weights(blocks, columns.columns.size());
  if (schema_.model == KeyModel::kAggregate ||
      std::ranges::any_of(rules, &UpdateRule::is_partial)) {
    for (size_t group = 0; group < groups.size(); ++group) {
      if (matches[group]) weights[group] += tablet.WeightOf(*matches[group]);
    }
  }

  // Stored rows may be far heavier than the new ones, so they are read a stripe's weight at a time.
  const std::vector<bool> needed = ColumnsToFold(schema_, rules);
  PendingSegment output(storage_, columns, HomeFor(Total(weights)));
  RowBitmap::Builder tombstones;
  Losers losers(tablet_.segments.size());
  for (size_t first = 0, end = 0; first < groups.size(); first = end) {
    for (size_t weight = 0; end < groups.size() && weight < storage_.stripe_weight_bytes();) {
      weight += weights[end++];
    }
    const Slice slice(tablet, blocks, groups, first, std::span(matches).subspan(first, end - first),
                      needed);
    const FoldedRows folded = FoldRows(schema_, slice.blocks, rules, slice.groups);
    for (size_t group = first; group < end; ++group) {
      if (matches[group] && !std::ranges::binary_search(folded.stale_groups, group - first)) {
        losers[matches[group]->segment].push_back(matches[group]->row);
      }
    }
    for (const uint32_t row : folded.tombstones) tombstones.Add(output.row_count() + row);
    SegmentBuilder(storage_, columns, slice.blocks).Write(folded.picked, groups.size(), output);
  }
  if (output.row_count() == 0) return;
  Install(losers, {.segment = written_.emplace_back(output.Finish(tombstones.Finish()))});
}

void TabletResolver::AddSegment(TabletSegment entry, bool keys_are_new) {
  Losers losers(tablet_.segments.size());
  if (schema_.has_one_row_per_key() && !tablet_.segments.empty()) {
    const TabletKeys tablet(storage_.segments(), *table_.segment_schema, tablet_.segments);
    const auto reader = storage_.segments().Open(entry.segment);
    std::vector<std::vector<Meeting>> meetings(reader->stripes().size());
    storage_.pool().ParallelFor(meetings.size(), [&](size_t stripe) {
      meetings[stripe] = MeetStripe(table_, tablet, *reader, entry.deleted, stripe);
    });
    RowBitmap::Builder stale;
    for (const std::vector<Meeting>& of_stripe : meetings) {
      if (keys_are_new && !of_stripe.empty()) FailConflict();
      for (const Meeting& meeting : of_stripe) {
        if (meeting.stored_wins) {
          stale.Add(meeting.new_row);
        } else {
          losers[meeting.stored.segment].push_back(meeting.stored.row);
        }
      }
    }
    entry.deleted = entry.deleted.With(stale.Finish());
  }
  Install(losers, std::move(entry));
}

// A key's rows may go on in the next stripe, so each stripe is settled before the next is read.
void TabletResolver::MergeSegment(const SegmentPtr& segment, const SegmentSchema& staging,
                                  const UpdateRule& rule) {
  const auto reader = storage_.segments().Open(segment);
  const std::array rules = {&rule};
  for (size_t stripe = 0; stripe < reader->stripes().size(); ++stripe) {
    const RowBlock block =
        ReadRows(*reader, staging, stripe, RowRange(0, reader->stripes()[stripe].row_count));
    const std::array blocks = {&block};
    Buffer<RowRef> rows(block.row_count);
    for (uint32_t row = 0; row < rows.size(); ++row) rows[row] = {.block = 0, .row = row};
    AddRows(blocks, rules, BlockKeys(blocks, schema_.key_count, nullptr), std::move(rows));
  }
}

PendingSegment::Home TabletResolver::HomeFor(size_t weight_bytes) const {
  return log_has_room_ && weight_bytes <= kMaxInlineWeightBytes ? PendingSegment::Home::kLog
                                                                : PendingSegment::Home::kFile;
}

void TabletResolver::Install(const Losers& losers, TabletSegment added) {
  for (size_t segment = 0; segment < losers.size(); ++segment) {
    if (losers[segment].empty()) continue;
    RowBitmap& deleted = tablet_.segments[segment].deleted;
    deleted = deleted.With(RowBitmap::Of(losers[segment]));
  }
  // With no sequence to remember, a tombstone's work is done.
  if (!schema_.sequence_column) added.deleted = added.deleted.With(added.segment->tombstones);
  tablet_.segments.push_back(std::move(added));
  DropDeletedSegments();
}

void TabletResolver::DropDeletedSegments() {
  std::erase_if(tablet_.segments, [](const TabletSegment& entry) {
    return entry.deleted.size() == entry.segment->row_count;
  });
}

void TabletResolver::FailConflict() const {
  Fail(ErrorCode::kConflict,
       "Another write changed the same rows of table '{}' meanwhile, so this one changed nothing. "
       "Run it again.",
       table_.name);
}

}  // namespace thetis
