#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/buffer.h"
#include "segment/encoding/row_set.h"
#include "segment/format.h"
#include "segment/page_list.h"
#include "segment/path_hash.h"
#include "variant/leaf.h"
#include "variant/stored_bytes.h"

namespace thetis {

// Writes the document map (document_map.h) of one chunk.
class DocumentMapWriter {
 public:
  // A map of many paths gets more shards than `shard_count`, and one of few entries fewer.
  DocumentMapWriter(size_t stripe_rows, size_t shard_count)
      : stripe_rows_(stripe_rows), asked_shard_count_(shard_count) {}

  // Makes room for about this many entries.
  void Reserve(size_t entries) { entries_.reserve(entries); }

  // Entries may come in any order, though that of their rows is fastest. `is_new` is true for at
  // least one entry of each path, and seldom for more.
  void Add(StoredBytes path, PathHash hash, bool is_new, StripeRow row, LeafTag tag, int64_t word) {
    const bool in_order = entries_.empty() || entries_.back().row() <= row;
    *(in_order ? entries_ : late_entries_).extend(1) = {
        .path = path,
        .word = word,
        .label = row | (uint64_t{tag} << 16) | (uint64_t{is_new} << 23) | (hash.bits() << 24)};
    path_count_ += size_t{is_new};
  }

  // Appends the map's sections to the stripe.
  void Finish(Chunk& chunk, Bytes& stripe);

 private:
  struct Entry {
    StripeRow row() const { return static_cast<StripeRow>(label); }
    LeafTag tag() const { return (label >> 16) & 127; }
    bool is_new() const { return ((label >> 23) & 1) != 0; }
    PathHash hash() const { return PathHash(label >> 24); }

    StoredBytes path;
    int64_t word;
    // Bit-fields would be stored one by one, and stall the load that follows.
    uint64_t label;
  };

  size_t ChooseShardCount(size_t entry_count) const;
  Buffer<uint32_t> SortIntoShards(size_t shard_count);
  void WriteRows(std::span<const Entry> shard, Bytes& out);
  void WritePages(std::span<const Entry> shard, bool as_stems, Bytes& out);
  void EncodePage(Bytes& out);

  size_t stripe_rows_;
  size_t asked_shard_count_;
  // In the order of their rows, and those that came too late for that.
  Buffer<Entry> entries_;
  Buffer<Entry> late_entries_;
  size_t path_count_ = 0;
  absl::flat_hash_set<uint64_t> subtree_hashes_;

  // Of one shard, or one page.
  Buffer<StripeRow> rows_;
  Buffer<std::string_view> paths_;
  Buffer<LeafTag> tags_;
  Buffer<int64_t> words_;
  PageListWriter list_;
};

}  // namespace thetis
