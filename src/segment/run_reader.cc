#include "segment/run_reader.h"

#include <algorithm>
#include <ranges>

#include "segment/encoding/column_page.h"

namespace thetis {

RunReader::RunReader(const ChunkSource& source, const Run& run, const Type& type)
    : reader_(source.NewReader()), run_(run), stripe_rows_(source.stripe_rows), decoded_(type) {}

RunReader::RunReader(const ChunkSource& source, const Type& type)
    : RunReader(source,
                {.count = source.chunk.value_count,
                 .rows = source.present_rows(),
                 .values = source.chunk[Section::kValues]},
                type) {
  holds_leaves_ = false;
}

RowList RunReader::PresentRows() {
  if (run_.count == stripe_rows_) return RowRange(0, stripe_rows_);
  if (present_.size() != run_.count) {
    RowSet(run_.count, stripe_rows_)
        .Decode(reader_.Read(run_.rows).data(), 0, stripe_rows_, present_);
  }
  return present_;
}

std::optional<size_t> RunReader::RenumberPresentRows() {
  stripe_rows_ = run_.count;
  return run_.count;
}

const std::vector<Page>& RunReader::pages() {
  if (pages_.empty()) ReadPageList(reader_, run_.values, run_.count, pages_);
  return pages_;
}

RowList RunReader::Prune(const ValueRange& range, RowList rows) {
  const auto may_match = [&](const Page& page) {
    return holds_leaves_ ? page.zone.AfterCast(decoded_.type()).MayOverlap(range)
                         : page.zone.MayOverlap(range);
  };
  if (std::ranges::all_of(pages(), may_match)) return rows;
  pruned_.clear();
  for (const Page& page : pages()) {
    if (!may_match(page)) continue;
    const RowList present = PresentRows();
    pruned_.append({std::ranges::lower_bound(rows, present[page.first]),
                    std::ranges::upper_bound(rows, present[page.end() - 1])});
  }
  return pruned_;
}

// The NULLs between two pages go with the first.
RowList RunReader::PageAround(size_t row, RowList rows) {
  const RowList present = PresentRows();
  size_t begin = rows.front();
  const size_t end = begin + rows.size();
  for (const Page& page : pages() | std::views::drop(1)) {
    const size_t start = present[page.first];
    if (start > row) return RowRange(begin, std::min(end, start));
    begin = std::max(begin, start);
  }
  return RowRange(begin, end);
}

void RunReader::DecodePage(const Page& page, bool read_ahead, Column& out) {
  ByteReader in(reader_.Read(page.extent, read_ahead ? run_.values.end() : 0));
  if (holds_leaves_) {
    leaves_.Decode(in, page.count);
    leaves_.AppendCast(out);
  } else {
    DecodeColumnPage(in, page.count, out);
  }
}

void RunReader::AppendValues(RowList places, Column& out) {
  // Fewer values than this look like a lookup, which will not want the next page.
  constexpr size_t kMinValuesToReadAhead = 16;
  while (!places.empty()) {
    const Page& page = *std::ranges::upper_bound(pages(), size_t{places[0]}, {}, &Page::end);
    const RowList in_page(places.begin(), std::ranges::upper_bound(places, page.end() - 1));
    const bool read_ahead = in_page.size() >= kMinValuesToReadAhead && pruned_.empty();
    if (in_page.size() == page.count) {
      DecodePage(page, read_ahead, out);
    } else {
      if (decoded_page_ != &page) {
        decoded_.Clear();
        DecodePage(page, read_ahead, decoded_);
        decoded_page_ = &page;
      }
      Gather(decoded_, page.first, in_page, out);
    }
    places = places.subspan(in_page.size());
  }
}

}  // namespace thetis
