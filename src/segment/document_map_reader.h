#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/buffer.h"
#include "segment/block_file.h"
#include "segment/chunk_source.h"
#include "segment/encoding/leaf_page.h"
#include "segment/encoding/row_set.h"
#include "segment/page_list.h"

namespace thetis {

// Tells which paths the document map (document_map.h) of a chunk may have.
class DocumentMapFilter {
 public:
  // `source` outlives it.
  explicit DocumentMapFilter(const ChunkSource& source);

  size_t shard_count() const { return shard_count_; }

  // True if the map has an entry at `path`, and seldom otherwise.
  bool MayHaveLeafAt(std::string_view path);
  // The same for an entry below `path`.
  bool MayHaveLeafUnder(std::string_view path);

  // The bytes of a shard's checks, which last until the next call.
  std::string_view ChecksOf(size_t shard);

 private:
  const ChunkSource& source_;
  size_t shard_count_;
  BlockReader offset_reader_;
  BlockReader check_reader_;
};

// Reads the entries of a chunk's document map.
class DocumentMapReader {
 public:
  // The path and the leaf last only for the call.
  using Visitor = std::function<void(StripeRow row, std::string_view path, const Leaf& leaf)>;

  // Reads only the entries of `rows`. The arguments outlive it.
  DocumentMapReader(const ChunkSource& source, DocumentMapFilter& filter, RowList rows);

  // Visits the entries at `path`, which the filter admits, in the order of rows.
  void VisitLeaves(std::string_view path, const Visitor& visitor);
  // Visits the entries at `path` and below it, in no order.
  void VisitSubtree(std::string_view path, const Visitor& visitor);

 private:
  bool IsWanted(StripeRow row) const { return wanted_.empty() || wanted_[row - rows_.front()]; }
  void VisitShard(size_t shard, std::string_view prefix, bool read_ahead, const Visitor& visitor);
  std::string_view Restore(std::string_view stem, size_t shard, size_t place);

  const ChunkSource& source_;
  DocumentMapFilter& filter_;
  RowList rows_;
  // From the first of rows_ to the last; empty if they have no gap.
  std::vector<bool> wanted_;
  BlockReader table_reader_;
  BlockReader row_reader_;
  BlockReader page_reader_;

  Buffer<StripeRow> shard_rows_;
  std::vector<Page> pages_;
  Buffer<std::string_view> paths_;
  Arena path_arena_;
  std::string restored_;
  LeafPage leaves_;
};

}  // namespace thetis
