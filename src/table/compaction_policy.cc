#include "table/compaction_policy.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <numeric>

namespace thetis {
namespace {

struct Limits {
  size_t min_inputs;
  uint64_t max_output_bytes;
};

constexpr Limits kWhenIdle{.min_inputs = 5, .max_output_bytes = uint64_t{1} << 30};
constexpr Limits kDuringLoads{.min_inputs = 16, .max_output_bytes = uint64_t{64} << 20};
constexpr Limits kWhenPiledUp{.min_inputs = 16, .max_output_bytes = uint64_t{1} << 30};
constexpr size_t kPiledUpSegments = 200;
constexpr size_t kOverwhelmingSegments = 400;
constexpr size_t kMaxInlineResultBytes = size_t{128} << 10;

// A segment is rewritten once one row in this many is deleted.
constexpr uint64_t kRowsPerDeletedWhenQuiet = 32;
constexpr uint64_t kRowsPerDeletedWhenChanging = 2;

double DeletedShare(const TabletSegment& entry) {
  return static_cast<double>(entry.deleted.size()) / static_cast<double>(entry.segment->row_count);
}

uint64_t LiveBytes(const TabletSegment& entry) {
  return static_cast<uint64_t>(static_cast<double>(entry.segment->size_bytes) *
                               (1 - DeletedShare(entry)));
}

// What it takes to rewrite a segment, in bytes. Rows count too, as they may compress to nothing.
uint64_t MergeCost(const TabletSegment& entry) {
  constexpr uint64_t kBytesPerRow = 32;
  return LiveBytes(entry) + ((entry.segment->row_count - entry.deleted.size()) * kBytesPerRow);
}

std::vector<TabletSegment> ChooseSmallest(std::span<const TabletSegment> segments, Limits limits) {
  if (segments.size() < limits.min_inputs) return {};
  std::vector<size_t> order(segments.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, {}, [&](size_t index) { return MergeCost(segments[index]); });
  size_t count = 0;
  uint64_t bytes = 0;
  uint64_t cost = 0;
  for (size_t taken = 1; taken <= order.size(); ++taken) {
    const TabletSegment& largest = segments[order[taken - 1]];
    bytes += LiveBytes(largest);
    cost += MergeCost(largest);
    if (bytes > limits.max_output_bytes) break;
    if (taken >= limits.min_inputs && cost >= 2 * MergeCost(largest)) count = taken;
  }

  order.resize(count);
  std::ranges::sort(order);
  std::vector<TabletSegment> chosen;
  chosen.reserve(count);
  for (const size_t index : order) chosen.push_back(segments[index]);
  return chosen;
}

}  // namespace

std::vector<TabletSegment> ChooseForBackground(std::span<const TabletSegment> segments,
                                               Activity activity) {
  const Limits during_loads = segments.size() < kPiledUpSegments ? kDuringLoads : kWhenPiledUp;
  std::vector<TabletSegment> chosen =
      ChooseSmallest(segments, activity.server_is_loading ? during_loads : kWhenIdle);
  if (!chosen.empty() || segments.empty()) return chosen;

  const TabletSegment& emptiest = *std::ranges::max_element(segments, {}, DeletedShare);
  const uint64_t rows_per_deleted =
      activity.partition_is_changing ? kRowsPerDeletedWhenChanging : kRowsPerDeletedWhenQuiet;
  if (emptiest.deleted.size() * rows_per_deleted < emptiest.segment->row_count) return {};
  return {emptiest};
}

std::vector<TabletSegment> ChooseForWriter(std::span<const TabletSegment> segments) {
  if (segments.size() >= kOverwhelmingSegments) {
    std::vector<TabletSegment> chosen = ChooseSmallest(segments, kDuringLoads);
    return chosen.empty() ? ChooseSmallest(segments, kWhenPiledUp) : chosen;
  }
  const std::vector<TabletSegment> in_log = InlineSegments(segments);
  return in_log.size() < kMinScoreForWriters ? std::vector<TabletSegment>()
                                             : ChooseSmallest(in_log, kDuringLoads);
}

bool FitsInLog(std::span<const TabletSegment> inputs) {
  size_t bytes = 0;
  for (const TabletSegment& entry : inputs) {
    if (!entry.segment->inline_bytes) return false;
    bytes += entry.segment->size_bytes;
  }
  return bytes <= kMaxInlineResultBytes;
}

std::vector<TabletSegment> InlineSegments(std::span<const TabletSegment> segments) {
  std::vector<TabletSegment> in_log;
  std::ranges::copy_if(segments, std::back_inserter(in_log), [](const TabletSegment& entry) {
    return entry.segment->inline_bytes != nullptr;
  });
  return in_log;
}

}  // namespace thetis
