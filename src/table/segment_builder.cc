#include "table/segment_builder.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "segment/encoding/row_set.h"
#include "table/storage.h"

namespace thetis {
namespace {

struct Cut {
  size_t first = 0;
  size_t count = 0;
  size_t weight = 0;
  size_t number = 0;
};

// Stripes are made about equal, so that the last is not tiny.
std::vector<Cut> CutStripes(std::span<const uint32_t> weights, size_t max_weight) {
  const auto share = [](size_t total, size_t limit) {
    const size_t parts = (total + limit - 1) / limit;
    return (total + parts - 1) / parts;
  };
  const size_t weight_limit =
      share(std::accumulate(weights.begin(), weights.end(), size_t{1}), max_weight);
  const size_t row_limit = share(weights.size(), kMaxStripeRows);
  std::vector<Cut> cuts;
  for (size_t row = 0; row < weights.size();) {
    Cut& cut = cuts.emplace_back(row);
    for (; row < weights.size() && cut.count < row_limit && cut.weight < weight_limit;
         ++cut.count) {
      cut.weight += weights[row++];
    }
  }
  return cuts;
}

}  // namespace

SegmentBuilder::SegmentBuilder(Storage& storage, const SegmentSchema& schema, Blocks blocks)
    : storage_(storage),
      schema_(schema),
      blocks_(blocks),
      encoder_(schema, {blocks.begin(), blocks.end()}) {}

void SegmentBuilder::Write(const PickedRows& picked, uint64_t segment_rows,
                           PendingSegment& segment) const {
  if (picked.rows.empty()) return;
  std::vector<Cut> cuts =
      CutStripes(picked.Weights(blocks_, schema_.columns.size()), storage_.stripe_weight_bytes());
  for (Cut& cut : cuts) cut.number = segment.NextStripe(cut.count);
  storage_.pool().ParallelFor(cuts.size(), [&](size_t index) {
    const Cut& cut = cuts[index];
    segment.AddStripe(cut.number,
                      encoder_.Encode(picked, cut.first, cut.count, cut.weight, segment_rows));
  });
}

}  // namespace thetis
