#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/row_bitmap.h"
#include "catalog/snapshot.h"

namespace thetis {

// Where a merge put the rows of one of its inputs. It keeps their order.
struct RowMap {
  // The output's rows for `rows` of the input, none of which was left out.
  RowBitmap Map(const RowBitmap& rows) const;

  // The input's rows that were deleted when the merge began.
  RowBitmap left_out;
  // The output's rows that came from the input.
  RowBitmap places;
};

// A table's merges, for as long as a write may still name a row by a segment that they replaced.
class RowMoves {
 public:
  struct Move {
    uint64_t from_id = 0;
    std::weak_ptr<const Segment> from;
    uint64_t to_id = 0;
    RowMap rows;
  };

  bool empty() const { return moves_.empty(); }
  void Add(Move move) { moves_.push_back(std::move(move)); }
  // Null if no merge replaced the segment.
  const Move* Find(uint64_t from_id) const;
  // Drops the moves that nothing can need.
  void Prune();

 private:
  std::vector<Move> moves_;  // Oldest first.
};

}  // namespace thetis
