#include "table/row_moves.h"

#include <algorithm>
#include <unordered_set>
#include <utility>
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

// A move is needed if its segment is still held, or a needed one leads to it.
void RowMoves::Prune() {
  std::unordered_set<uint64_t> reached;
  std::vector<Move> needed;
  for (Move& move : moves_) {
    if (move.from.expired() && !reached.contains(move.from_id)) continue;
    reached.insert(move.to_id);
    needed.push_back(std::move(move));
  }
  moves_ = std::move(needed);
}

}  // namespace thetis
