#include "segment/entry_loader.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <vector>

#include "base/hash.h"
#include "segment/document_map_reader.h"
#include "segment/encoding/leaf_page.h"
#include "segment/page_list.h"
#include "segment/path_directory.h"

namespace thetis {
namespace {

using Entry = ShreddedDocuments::Entry;

class EntryLoader {
 public:
  EntryLoader(const ChunkSource& source, RowList rows)
      : source_(source),
        rows_(rows),
        row_set_reader_(source.NewReader()),
        value_reader_(source.NewReader()) {
    positions_.assign(rows.back() - rows.front() + 1, kUnwanted);
    for (uint32_t position = 0; position < rows.size(); ++position) {
      positions_[rows[position] - rows.front()] = position;
    }
    documents_.rows.assign(rows.size(), {});
  }

  ShreddedDocuments Load(std::string_view path) {
    BlockReader reader = source_.NewReader();
    PathDirectoryCursor directory(reader, source_.chunk, source_.directory(), source_.stripe_rows,
                                  path);
    for (bool first = true; directory.Next(); first = false) {
      LoadRun(directory.path(), directory.run(), !first);
    }
    DocumentMapFilter filter(source_);
    DocumentMapReader(source_, filter, rows_)
        .VisitSubtree(path, [&](StripeRow row, std::string_view found, const Leaf& leaf) {
          AddMapEntry(PositionOf(row), found, leaf);
        });
    GroupByRow();
    return std::move(documents_);
  }

 private:
  static constexpr uint32_t kUnwanted = UINT32_MAX;
  // With this many rows, most blocks of values hold something wanted.
  static constexpr size_t kMinRowsToReadAhead = 32;

  struct Found {
    int64_t word;
    uint32_t path;
    StripeRow position;
    LeafTag tag;
  };

  uint32_t PositionOf(StripeRow row) const { return positions_[row - rows_.front()]; }

  uint32_t AddPath(std::string_view path, size_t uses) {
    if (documents_.paths.size() == ShreddedDocuments::kMaxPaths) FailDamaged("too many paths");
    documents_.path_uses.push_back(uses);
    return documents_.paths.Add(path);
  }

  void Add(uint32_t position, uint32_t path, const Leaf& leaf) {
    found_.push_back({.word = PackLeaf(leaf, documents_.leaf_arena),
                      .path = path,
                      .position = static_cast<StripeRow>(position),
                      .tag = leaf.tag});
    ShreddedDocuments::Row& row = documents_.rows[position];
    ++row.count;
    row.weight_bytes += sizeof(Entry) + leaf.bytes.size();
  }

  // The map spells out the path of each entry. Copying them all could take many times the
  // stripe's weight, which counts a path once.
  void AddMapEntry(uint32_t position, std::string_view path, const Leaf& leaf) {
    const auto [known, is_new] = map_paths_.try_emplace(Hash(path));
    if (is_new || documents_.paths[known->second] != path) {
      known->second = AddPath(path, 0);
      documents_.rows[position].weight_bytes += path.size();
    }
    ++documents_.path_uses[known->second];
    Add(position, known->second, leaf);
  }

  void LoadRun(std::string_view path, const Run& run, bool read_ahead) {
    const uint64_t rows_ahead = read_ahead ? source_.chunk[Section::kRows].end() : 0;
    const size_t first_place = RowSet(run.count, source_.stripe_rows)
                                   .Decode(row_set_reader_.Read(run.rows, rows_ahead).data(),
                                           rows_.front(), rows_.back() + 1, present_);
    const auto is_wanted = [&](StripeRow row) { return PositionOf(row) != kUnwanted; };
    if (std::ranges::none_of(present_, is_wanted)) return;

    const uint32_t path_id = AddPath(path, present_.size());
    const uint64_t values_ahead = read_ahead && rows_.size() >= kMinRowsToReadAhead
                                      ? source_.chunk[Section::kValues].end()
                                      : 0;
    ReadPageList(value_reader_, run.values, run.count, pages_, values_ahead);
    for (const Page& page : pages_) {
      const size_t begin = std::max<size_t>(page.first, first_place);
      const size_t end = std::min(page.end(), first_place + present_.size());
      if (begin >= end) continue;
      const RowList in_page = RowList(present_).subspan(begin - first_place, end - begin);
      if (std::ranges::none_of(in_page, is_wanted)) continue;
      ByteReader in(value_reader_.Read(page.extent, values_ahead));
      leaves_.Decode(in, page.count);
      for (size_t i = 0; i < in_page.size(); ++i) {
        const uint32_t position = PositionOf(in_page[i]);
        if (position != kUnwanted) Add(position, path_id, leaves_[begin - page.first + i]);
      }
    }
  }

  void GroupByRow() {
    Entry* next = documents_.AllocateEntries(found_.size());
    std::vector<Entry*> ends;
    ends.reserve(rows_.size());
    for (ShreddedDocuments::Row& row : documents_.rows) {
      row.first = next;
      ends.push_back(next);
      next += row.count;
    }
    constexpr size_t kPrefetchDistance = 24;
    for (size_t i = 0; i < found_.size(); ++i) {
      __builtin_prefetch(
          ends[found_[std::min(i + kPrefetchDistance, found_.size() - 1)].position] + 1, 1);
      const Found& found = found_[i];
      *ends[found.position]++ = {.word = found.word, .path = found.path, .tag = found.tag};
    }
  }

  const ChunkSource& source_;
  RowList rows_;
  // For each row from the first wanted to the last, its place in rows_.
  Buffer<uint32_t> positions_;
  BlockReader row_set_reader_;
  BlockReader value_reader_;

  Buffer<StripeRow> present_;
  std::vector<Page> pages_;
  LeafPage leaves_;

  // From the hash of a path in the map to its number.
  absl::flat_hash_map<uint64_t, uint32_t> map_paths_;
  Buffer<Found> found_;
  ShreddedDocuments documents_;
};

}  // namespace

ShreddedDocuments LoadEntries(const ChunkSource& source, std::string_view path, RowList rows) {
  return EntryLoader(source, rows).Load(path);
}

}  // namespace thetis
