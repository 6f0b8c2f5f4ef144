#include "segment/variant_chunk_writer.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "segment/document_map_writer.h"
#include "segment/encoding/leaf_page.h"
#include "segment/encoding/row_set.h"
#include "segment/page_list.h"
#include "segment/path_directory.h"

namespace thetis {
namespace {

// Entries are sorted by path in two steps: into groups of neighbouring paths, and then within each
// group just before it is encoded. The first writes few streams and the second stays in the
// processor's cache, so the cost of an entry hardly depends on the number of paths.
constexpr unsigned kGroupCountBits = 8;
constexpr unsigned kMaxGroupBits = 10;
// A path's strings lie far apart, one in each document.
constexpr size_t kLeavesToPrefetch = 512;

struct [[gnu::packed, gnu::aligned(4)]] Cell {
  // From the lowest bits: the row, the tag and the path's place in its group.
  static uint32_t Label(StripeRow row, uint32_t tag, uint32_t place) {
    return row | (tag << 16) | (place << 22);
  }
  StripeRow row() const { return static_cast<StripeRow>(label); }
  LeafTag tag() const { return (label >> 16) & 63; }
  uint32_t place() const { return label >> 22; }

  int64_t word;
  uint32_t label;
};

class VariantChunkWriter {
 public:
  VariantChunkWriter(std::span<const ShreddedDocuments* const> blocks, const PathUnion& paths,
                     std::span<const RowRef> rows, const VariantLayout& layout, bool materialize)
      : blocks_(blocks),
        paths_(paths),
        rows_(rows),
        candidate_count_(materialize ? paths.size() : 0),
        group_bits_(
            std::min<unsigned>(std::bit_width(candidate_count_ >> kGroupCountBits), kMaxGroupBits)),
        in_map_(paths.size()),
        map_(rows.size(), layout.hash_shard_count) {
    if (layout.max_subcolumns_count > 0) ApplyCap(layout.max_subcolumns_count);
  }

  Chunk Write(Bytes& stripe) {
    Chunk chunk{.value_count = WritePresentRows()};
    const size_t start = stripe.size();
    std::vector<Buffer<Cell>> groups = SortIntoGroups();
    for (size_t group = 0; group < groups.size(); ++group) {
      WriteGroup(group << group_bits_, std::exchange(groups[group], {}), stripe);
    }
    chunk.EndSection(Section::kValues, start, stripe);
    // The row sets lie together, because finding one document reads them all.
    stripe.append(row_sets_);
    chunk.EndSection(Section::kRows, chunk[Section::kValues].end(), stripe);
    directory_.Finish(chunk, stripe);
    map_.Finish(chunk, stripe);
    return chunk;
  }

 private:
  template <typename Visitor>
  void ForEachEntry(Visitor visitor) const {
    for (size_t row = 0; row < rows_.size(); ++row) {
      const uint32_t* ids = paths_.ids_in(rows_[row].block).data();
      for (const auto& entry : blocks_[rows_[row].block]->rows[rows_[row].row].entries()) {
        visitor(static_cast<StripeRow>(row), ids[entry.path], entry);
      }
    }
  }

  uint32_t WritePresentRows() {
    Buffer<StripeRow> present;
    for (size_t row = 0; row < rows_.size(); ++row) {
      if (blocks_[rows_[row].block]->rows[rows_[row].row].count > 0) present.push_back(row);
    }
    RowSet(present.size(), rows_.size()).Encode(present, row_sets_);
    return present.size();
  }

  // Bars all but the `cap` densest paths outside the template from being materialized.
  void ApplyCap(size_t cap) {
    if (candidate_count_ <= cap) return;
    std::vector<uint32_t> counts(candidate_count_);
    ForEachEntry([&](StripeRow, uint32_t path, const auto&) {
      if (path != PathUnion::kRare) ++counts[path];
    });
    std::vector<uint32_t> capped;
    for (uint32_t path = 0; path < candidate_count_; ++path) {
      if (!paths_[path].in_template) capped.push_back(path);
    }
    std::ranges::stable_sort(capped, std::greater(), [&](uint32_t path) { return counts[path]; });
    barred_.resize(candidate_count_);
    for (size_t rank = cap; rank < capped.size(); ++rank) barred_[capped[rank]] = true;
  }

  std::vector<Buffer<Cell>> SortIntoGroups() {
    std::vector<Buffer<Cell>> groups((candidate_count_ + (1U << group_bits_) - 1) >> group_bits_);
    size_t all_rows = 0;
    for (const ShreddedDocuments* block : blocks_) all_rows += block->rows.size();
    // An eighth more than these rows' share of the entries.
    const auto expected = [&](size_t uses) { return uses * rows_.size() / all_rows * 9 / 8; };
    map_.Reserve(expected(paths_.rare_uses()));
    for (size_t group = 0; group < groups.size(); ++group) {
      size_t uses = 0;
      const size_t end = std::min<size_t>((group + 1) << group_bits_, candidate_count_);
      for (size_t path = group << group_bits_; path < end; ++path) uses += paths_[path].uses;
      groups[group].reserve(expected(uses));
    }

    ForEachEntry([this, groups = groups.data(), candidates = candidate_count_, bits = group_bits_,
                  mask = (1U << group_bits_) - 1](StripeRow row, uint32_t path, const auto& entry) {
      if (path >= candidates) {
        AddToMap(path, row, entry);
        return;
      }
      Cell* cell = groups[path >> bits].extend(1);
      *cell = {.word = entry.word, .label = Cell::Label(row, entry.tag, path & mask)};
      // The processor cannot follow this many streams by itself.
      __builtin_prefetch(cell + 16, 1);
    });
    return groups;
  }

  void AddToMap(uint32_t path, StripeRow row, const ShreddedDocuments::Entry& entry) {
    if (path != PathUnion::kRare) {
      AddToMap(path, row, entry.tag, entry.word);
      return;
    }
    const uint32_t block = rows_[row].block;
    map_.Add(blocks_[block]->paths.stored(entry.path), paths_.hashes_in(block)[entry.path], true,
             row, entry.tag, entry.word);
  }

  void AddToMap(uint32_t path, StripeRow row, LeafTag tag, int64_t word) {
    map_.Add(paths_[path].path, paths_[path].hash, !in_map_[path], row, tag, word);
    in_map_[path] = true;
  }

  // A counting sort, which leaves each path's cells in the order of their rows.
  void WriteGroup(uint32_t first_path, const Buffer<Cell>& cells, Bytes& stripe) {
    ends_.assign(size_t{1} << group_bits_, 0);
    uint32_t* const ends = ends_.data();
    for (const Cell& cell : cells) ++ends[cell.place()];
    uint32_t total = 0;
    for (uint32_t& end : ends_) end = std::exchange(total, total + end);

    run_rows_.resize(total);
    tags_.resize(total);
    words_.resize(total);
    StripeRow* const rows = run_rows_.data();
    LeafTag* const tags = tags_.data();
    int64_t* const words = words_.data();
    for (const Cell cell : cells) {
      const uint32_t index = ends[cell.place()]++;
      rows[index] = cell.row();
      tags[index] = cell.tag();
      words[index] = cell.word;
    }

    const PackedLeaves leaves(tags_, words_);
    for (uint32_t place = 0, begin = 0; begin < total; begin = ends[place++]) {
      const size_t count = ends[place] - begin;
      WritePath(first_path + place, {rows + begin, count}, leaves.subspan(begin, count), stripe);
    }
  }

  void WritePath(uint32_t path, RowList rows, PackedLeaves leaves, Bytes& stripe) {
    if (rows.size() < paths_[path].min_uses || (!barred_.empty() && barred_[path])) {
      for (size_t i = 0; i < rows.size(); ++i)
        AddToMap(path, rows[i], leaves.tags[i], leaves.words[i]);
      return;
    }
    const size_t rows_offset = row_sets_.size();
    RowSet(rows.size(), rows_.size()).Encode(rows, row_sets_);
    const size_t values_offset = stripe.size();
    WriteValues(leaves, stripe);
    directory_.Add(paths_[path].path.view(), rows.size(), rows_offset,
                   stripe.size() - values_offset);
  }

  void WriteValues(PackedLeaves leaves, Bytes& stripe) {
    PackedLeaves page = FirstPage(leaves);
    if (page.size() == leaves.size()) {
      PageListWriter::BeginUnindexed(stripe);
      EncodeLeafPage(leaves, stripe);
      return;
    }
    for (; page.size() > 0; page = FirstPage(leaves)) {
      EncodeLeafPage(page, list_.page());
      list_.EndPage(page.size(), ZoneMap::Of(page));
      leaves = leaves.subspan(page.size(), leaves.size() - page.size());
    }
    list_.Finish(stripe);
  }

  static PackedLeaves FirstPage(PackedLeaves leaves) {
    leaves = leaves.subspan(0, std::min(leaves.size(), kMaxPageValues));
    LeafTag greatest = 0;
    for (const LeafTag tag : leaves.tags) greatest = std::max(greatest, tag);
    if (!HasBytes(greatest)) return leaves;
    for (size_t i = 0; i < std::min(leaves.size(), kLeavesToPrefetch); ++i) {
      if (HasBytes(leaves.tags[i])) StoredBytes::FromWord(leaves.words[i]).Prefetch();
    }
    size_t count = 0;
    for (size_t bytes = 0; count < leaves.size() && bytes < kPageStringBytes; ++count) {
      bytes += leaves.bytes(count).size();
    }
    return leaves.subspan(0, count);
  }

  std::span<const ShreddedDocuments* const> blocks_;
  const PathUnion& paths_;
  std::span<const RowRef> rows_;
  // The paths below this number may get a run, unless barred.
  uint32_t candidate_count_;
  std::vector<bool> barred_;
  unsigned group_bits_;

  // One group, sorted.
  Buffer<uint32_t> ends_;
  Buffer<StripeRow> run_rows_;
  Buffer<LeafTag> tags_;
  Buffer<int64_t> words_;

  PageListWriter list_;
  Bytes row_sets_;
  PathDirectoryWriter directory_;
  std::vector<bool> in_map_;
  DocumentMapWriter map_;
};

}  // namespace

Chunk WriteVariantChunk(std::span<const ShreddedDocuments* const> blocks, const PathUnion& paths,
                        std::span<const RowRef> rows, const VariantLayout& layout, bool materialize,
                        Bytes& stripe) {
  return VariantChunkWriter(blocks, paths, rows, layout, materialize).Write(stripe);
}

}  // namespace thetis
