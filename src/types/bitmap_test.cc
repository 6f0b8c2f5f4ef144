#include "types/bitmap.h"

#include <absl/strings/escaping.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <random>
#include <set>

#include "types/sketch.h"

namespace thetis {
namespace {

using Values = std::vector<uint64_t>;

std::string BytesOf(Bitmap bitmap) {
  std::string bytes;
  bitmap.Serialize(bytes);
  return bytes;
}

Bitmap Of(const Values& values) {
  Bitmap bitmap;
  for (const uint64_t value : values) bitmap.Add(value);
  return bitmap;
}

// Ascending, of sizes around each change of form, in places that overlap.
Values RandomValues(std::mt19937_64& random) {
  constexpr auto kSizes = std::to_array<size_t>({0, 1, 2, 31, 33, 40, 300, 5000});
  constexpr auto kBases = std::to_array<uint64_t>({0, 65500, UINT32_MAX - 20, UINT64_MAX - 9999});
  const size_t size = kSizes[random() % kSizes.size()];
  const size_t bases = 1 + (random() % kBases.size());
  std::set<uint64_t> values;
  while (values.size() < size) values.insert(kBases[random() % bases] + (random() % (size * 2)));
  return {values.begin(), values.end()};
}

TEST(Bitmap, AgreesWithSortedSets) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 200; ++round) {
    const Values left = RandomValues(random);
    const Values right = RandomValues(random);
    const auto check = [&](SetOperation operation, const auto& algorithm) {
      Values expected;
      algorithm(left, right, std::back_inserter(expected));
      Bitmap result = Of(left);
      result.Apply(operation, Of(right));
      EXPECT_TRUE(Of(expected).Includes(result));
      EXPECT_EQ(Bitmap::ParseUntrusted(BytesOf(std::move(result))).value().Values(), expected);
      return expected;
    };
    check(SetOperation::kUnion, std::ranges::set_union);
    check(SetOperation::kDifference, std::ranges::set_difference);
    check(SetOperation::kSymmetricDifference, std::ranges::set_symmetric_difference);
    const Values common = check(SetOperation::kIntersection, std::ranges::set_intersection);

    const Bitmap bitmap = Bitmap::Parse(BytesOf(Of(left)));
    EXPECT_EQ(bitmap.Intersects(Of(right)), !common.empty());
    EXPECT_EQ(bitmap.Includes(Of(right)), common == right);
    if (left.empty()) continue;
    const size_t first = random() % left.size();
    const size_t end = first + (random() % (left.size() - first + 1));
    EXPECT_EQ(bitmap.At(first), left[first]);
    EXPECT_EQ(bitmap.RankOf(left[first]), first);
    EXPECT_EQ(Bitmap::Parse(BytesOf(bitmap.Slice(first, end))).Values(),
              Values(left.begin() + first, left.begin() + end));
  }
}

TEST(Bitmap, SmallOnesTakeFewBytes) {
  EXPECT_EQ(BytesOf(Bitmap()), kEmptySketch);
  EXPECT_EQ(absl::BytesToHexString(BytesOf(Bitmap(7))), "0107000000");
  EXPECT_EQ(absl::BytesToHexString(BytesOf(Bitmap(uint64_t{1} << 32U))), "030000000001000000");
}

TEST(Bitmap, HoldsMoreGroupsThanOneByteCounts) {
  Values values;
  for (uint64_t high = 0; high < 300; ++high) values.push_back(high << 32U);
  const std::string bytes = BytesOf(Of(values));
  EXPECT_EQ(absl::BytesToHexString(bytes.substr(0, 3)), "04ac02");
  EXPECT_EQ(Bitmap::Parse(bytes).Values(), values);
}

TEST(Bitmap, DamagedBytesAreRefusedOrStillASet) {
  std::mt19937_64 random(2);
  for (int round = 0; round < 300; ++round) {
    std::string bytes = BytesOf(Of(RandomValues(random)));
    EXPECT_FALSE(Bitmap::ParseUntrusted(bytes + 'x'));
    EXPECT_FALSE(Bitmap::ParseUntrusted(bytes.substr(0, random() % bytes.size())));
    bytes[random() % std::min<size_t>(bytes.size(), 64)] = static_cast<char>(random());
    if (const std::optional<Bitmap> bitmap = Bitmap::ParseUntrusted(bytes)) {
      const Values values = bitmap->Values();
      EXPECT_EQ(std::ranges::adjacent_find(values, std::greater_equal()), values.end());
    }
  }
}

}  // namespace
}  // namespace thetis
