#include "table/compaction_policy.h"

#include <gmock/gmock.h>

#include <bit>
#include <numeric>
#include <utility>

namespace thetis {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

// Segments are numbered in order, and have as many rows as bytes.
std::vector<TabletSegment> SegmentsOf(const std::vector<uint64_t>& sizes, bool in_log = false) {
  std::vector<TabletSegment> segments;
  segments.reserve(sizes.size());
  for (const uint64_t size : sizes) {
    segments.emplace_back(std::make_shared<Segment>(
        segments.size(), size, size, in_log ? std::make_shared<std::string>() : nullptr));
  }
  return segments;
}

std::vector<uint64_t> IdsOf(const std::vector<TabletSegment>& segments) {
  std::vector<uint64_t> ids;
  ids.reserve(segments.size());
  for (const TabletSegment& entry : segments) ids.push_back(entry.segment->id);
  return ids;
}

std::vector<uint64_t> Choose(const std::vector<uint64_t>& sizes, bool writes_are_arriving = false) {
  return IdsOf(ChooseForBackground(SegmentsOf(sizes), {.server_is_loading = writes_are_arriving}));
}

TEST(CompactionPolicyTest, ShedsDeletedRowsSoonerInAQuietPartition) {
  const auto choose = [](uint32_t deleted, bool is_changing) {
    std::vector<TabletSegment> segments = SegmentsOf({1000, 1000});
    std::vector<uint32_t> rows(deleted);
    std::ranges::iota(rows, 0);
    segments[1].deleted = RowBitmap::Of(rows);
    return IdsOf(ChooseForBackground(segments, {.partition_is_changing = is_changing}));
  };
  EXPECT_THAT(choose(10, false), IsEmpty());
  EXPECT_THAT(choose(100, false), ElementsAre(1));
  EXPECT_THAT(choose(100, true), IsEmpty());
  EXPECT_THAT(choose(600, true), ElementsAre(1));
}

TEST(CompactionPolicyTest, LeavesManyRowsAloneHoweverWellTheyCompress) {
  std::vector<TabletSegment> segments = SegmentsOf(std::vector<uint64_t>(5, 500));
  segments.emplace_back(std::make_shared<Segment>(segments.size(), 60'000, 500));
  EXPECT_THAT(IdsOf(ChooseForBackground(segments, {})), ElementsAre(0, 1, 2, 3, 4));
}

TEST(CompactionPolicyTest, WritersMergeOnlyWhatHasGotOutOfHand) {
  const auto choose = [](size_t count, bool in_log) {
    return ChooseForWriter(SegmentsOf(std::vector<uint64_t>(count, 1000), in_log));
  };
  EXPECT_THAT(choose(kMinScoreForWriters - 1, true), IsEmpty());
  EXPECT_THAT(choose(kMinScoreForWriters, true), SizeIs(kMinScoreForWriters));
  EXPECT_THAT(choose(300, false), IsEmpty());
  EXPECT_THAT(choose(500, false), SizeIs(500));
}

TEST(CompactionPolicyTest, MergesSmallSegmentsAndLeavesALargeOne) {
  EXPECT_THAT(Choose({}), IsEmpty());
  EXPECT_THAT(Choose({10, 10}), IsEmpty());
  EXPECT_THAT(Choose({13, 12, 1000, 11, 10, 14}), ElementsAre(0, 1, 3, 4, 5));
  EXPECT_THAT(Choose(std::vector<uint64_t>(10, uint64_t{1} << 30)), IsEmpty());
}

TEST(CompactionPolicyTest, LargeMergesWaitForWritesUnlessSegmentsPileUp) {
  constexpr uint64_t kLarge = uint64_t{32} << 20;
  EXPECT_THAT(Choose(std::vector<uint64_t>(20, 1000), true), SizeIs(20));
  EXPECT_THAT(Choose(std::vector(20, kLarge), true), IsEmpty());
  EXPECT_THAT(Choose(std::vector(20, kLarge), false), SizeIs(20));
  EXPECT_THAT(Choose(std::vector(300, kLarge), true), testing::Not(IsEmpty()));
}

TEST(CompactionPolicyTest, ManySmallWritesStayFewAndAreRewrittenFewTimes) {
  constexpr uint64_t kWrites = 4096;
  for (const bool writes_are_arriving : {false, true}) {
    std::vector<uint64_t> sizes;
    uint64_t rewritten = 0;
    for (uint64_t write = 0; write < kWrites; ++write) {
      sizes.push_back(1);
      uint64_t merged = 0;
      for (const uint64_t id : Choose(sizes, writes_are_arriving)) {
        merged += std::exchange(sizes[id], 0);
      }
      sizes.push_back(merged);
      std::erase(sizes, 0);
      rewritten += merged;
      ASSERT_LT(sizes.size(), 50);
    }
    EXPECT_LE(rewritten, kWrites * std::bit_width(kWrites));
  }
}

}  // namespace
}  // namespace thetis
