#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "catalog/catalog_change.h"
#include "catalog/records.pb.h"
#include "catalog/recycle_bin.h"
#include "catalog/snapshot.h"

namespace thetis {

// What the log's records add up to, apart from labels. Live changes and replay both go through
// Apply, so they cannot disagree. Copies are cheap, and share what does not change.
class CatalogState {
 public:
  using RecordSink = std::function<void(const records::Record&)>;

  const Snapshot& snapshot() const { return snapshot_; }
  uint64_t id_limit() const { return id_limit_; }
  uint64_t inline_bytes() const { return inline_bytes_; }

  void set_version(uint64_t version) { snapshot_.version = version; }

  // Makes the edits and returns the segments that they removed for good. If one does not fit this
  // state, fails with the error that its author should see; the state must then be thrown away.
  std::vector<SegmentPtr> Apply(const records::Record& record, const SegmentsById& known = {});

  // Gives `sink` the records that make this state from an empty one.
  void Describe(const RecordSink& sink) const;

 private:
  class Editor;

  Snapshot snapshot_{.recycle_bin = std::make_shared<RecycleBin>()};
  uint64_t id_limit_ = 1;
  uint64_t inline_bytes_ = 0;
};

}  // namespace thetis
