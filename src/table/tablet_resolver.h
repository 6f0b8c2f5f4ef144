#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "catalog/snapshot.h"
#include "table/block_keys.h"
#include "table/pending_segment.h"
#include "table/row_folder.h"
#include "table/row_moves.h"

namespace thetis {

class Storage;

// Brings writes into a copy of one tablet: it finds the rows that their keys replace, marks those
// deleted, and writes merged rows where the model asks for them. So reads never merge.
class TabletResolver {
 public:
  // The table outlives it. New segments stay in the log only if `log_has_room`.
  TabletResolver(Storage& storage, const Table& table, Tablet tablet, bool log_has_room);

  // Follows `moves`, if given, where the segment has been merged away. Fails with kConflict if one
  // of the rows is already deleted.
  void Delete(uint64_t segment_id, RowBitmap rows, const RowMoves* moves);

  // Adds rows in the order given.
  void AddRows(Blocks blocks, UpdateRules rules, const BlockKeys& keys, Buffer<RowRef> rows);
  // Adds a segment of whole rows, one for each key, as it is. With `keys_are_new`, meeting one of
  // its keys fails with kConflict.
  void AddSegment(TabletSegment entry, bool keys_are_new);
  // Adds the rows of a segment that has the columns `staging`, by writing them anew.
  void MergeSegment(const SegmentPtr& segment, const SegmentSchema& staging,
                    const UpdateRule& rule);

  // The segments that it wrote, which are not synced.
  const std::vector<SegmentPtr>& written() const { return written_; }
  Tablet Finish() { return std::move(tablet_); }

 private:
  // For each of the tablet's segments, ascending rows.
  using Losers = std::vector<std::vector<uint32_t>>;

  void FoldGroups(Blocks blocks, UpdateRules rules, const KeyGroups& groups);
  PendingSegment::Home HomeFor(size_t weight_bytes) const;
  void Install(const Losers& losers, TabletSegment added);
  void DropDeletedSegments();
  [[noreturn]] void FailConflict() const;

  Storage& storage_;
  const Table& table_;
  const TableSchema& schema_;
  Tablet tablet_;
  bool log_has_room_;
  std::vector<SegmentPtr> written_;
};

}  // namespace thetis
