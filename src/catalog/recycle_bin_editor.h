#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "catalog/catalog_change.h"
#include "catalog/records.pb.h"
#include "catalog/recycle_bin.h"

namespace thetis {

// Makes one record's edits to the recycle bin of a snapshot that nobody else sees yet. An entry
// that an edit names and the bin lacks fails it with kConflict.
class RecycleBinEditor {
 public:
  // The segments of what is erased are added to `removed`.
  RecycleBinEditor(std::shared_ptr<const RecycleBin>& bin, int64_t unix_seconds,
                   std::vector<SegmentPtr>& removed)
      : bin_(bin), unix_seconds_(unix_seconds), removed_(removed) {}

  // Gives the entry its number and the record's time.
  void AddDropped(Recycled entry);
  void Put(Recycled entry);
  Recycled Take(uint64_t id);
  // Those that went with the database.
  std::vector<Recycled> TakeTablesOf(uint64_t database_id);

  void EraseWithin(uint64_t id);
  void Expire(int64_t drop_unix_seconds);
  void Store(const records::StoreRecycled& edit, const SegmentsById& known);

 private:
  using Test = std::function<bool(const Recycled&)>;

  RecycleBin& Edit();
  std::vector<Recycled> TakeIf(const Test& test);
  void EraseIf(const Test& test);

  std::shared_ptr<const RecycleBin>& bin_;
  int64_t unix_seconds_;
  std::vector<SegmentPtr>& removed_;
  // What `bin_` points to, once that is the snapshot's own copy.
  std::shared_ptr<RecycleBin> copy_;
};

}  // namespace thetis
