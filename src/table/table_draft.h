#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "catalog/catalog_change.h"
#include "table/row_moves.h"
#include "table/staged_write.h"

namespace thetis {

class Storage;

// A table as some writes will leave it. Their new files are synced, and go with the draft unless
// its change is committed.
class TableDraft {
 public:
  // `moves` are the table's, if writes may have read an earlier version than `base`.
  TableDraft(Storage& storage, TablePtr base, const RowMoves* moves);

  const TablePtr& table() const { return table_; }
  std::vector<uint64_t> changed_partitions() const;

  // Applies the writes in order; neighbouring small ones share their segments. A write that fails
  // changes nothing, and `refuse` is called with its position while its exception is current.
  void Apply(std::span<const StagedWrite* const> writes, const std::function<void(size_t)>& refuse);

  // Keeps the small segments that the draft has added few. No later write may name a row by them.
  void MergeOwnSegments();

  // Adds the edits that make the base into the draft.
  void Describe(CatalogChange& change) const;
  // The same as one write, which can be applied to a later version. There was no overwrite.
  StagedWrite Collapse() const;

 private:
  class Step;

  // What a partition was in the base.
  struct Origin {
    PartitionPtr partition;  // Null if it is new.
    bool is_temporary = false;
    bool skips_recycle_bin = false;
  };

  bool CanShare(const StagedWrite& write) const;

  Storage& storage_;
  TablePtr table_;
  const RowMoves* moves_;
  // By id, for the partitions that changed.
  std::map<uint64_t, Origin> origins_;
  uint64_t inline_bytes_ = 0;
};

}  // namespace thetis
