#include "table/row_moves.h"

#include <algorithm>
#include <vector>

namespace thetis {

RowBitmap RowMap::Map(const RowBitmap& rows) const {
  // Both sets are walked in windows, and only those that matter are listed.
  constexpr uint64_t kWindow = uint64_t{1} << 16;
  if (rows.empty()) return {};
  RowBitmap::Builder mapped;
  uint64_t left_out_before = 0;
  // The window of the output, how many places lie before it, and those in it.
  uint64_t window = 0;
  uint64_t places_before = 0;
  std::vector<uint32_t> window_places = places.RowsIn(0, kWindow);

  for (uint64_t begin = 0, seen = 0; seen < rows.size(); begin += kWindow) {
    const std::vector<uint32_t> wanted = rows.RowsIn(begin, begin + kWindow);
    const std::vector<uint32_t> gaps =
        wanted.empty() ? std::vector<uint32_t>() : left_out.RowsIn(begin, begin + kWindow);
    for (const uint32_t row : wanted) {
      const uint64_t rank =
          row - left_out_before - (std::ranges::lower_bound(gaps, row) - gaps.begin());
      if (rank >= places_before + window_places.size()) {
        for (uint64_t count = window_places.size(); rank >= places_before + count;
             count = places.CountIn(window, window + kWindow)) {
          places_before += count;
          window += kWindow;
        }
        window_places = places.RowsIn(window, window + kWindow);
      }
      mapped.Add(window_places[rank - places_before]);
    }
    seen += wanted.size();
    left_out_before += left_out.CountIn(begin, begin + kWindow);
  }
  return mapped.Finish();
}

const RowMoves::Move* RowMoves::Find(uint64_t from_id) const {
  const auto found = std::ranges::find(moves_, from_id, &Move::from_id);
  return found == moves_.end() ? nullptr : &*found;
}

// Only from the front: a row of a segment that is still held may go on through any later move.
void RowMoves::Prune() {
  while (!moves_.empty() && moves_.front().from.expired()) moves_.pop_front();
}

}  // namespace thetis
