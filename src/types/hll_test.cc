#include "types/hll.h"

#include <gtest/gtest.h>

#include <array>
#include <random>

#include "types/sketch.h"

namespace thetis {
namespace {

std::string BytesOf(const Hll& hll) {
  std::string bytes;
  hll.Serialize(bytes);
  return bytes;
}

TEST(Hll, IsExactWhileSmallAndCloseAfter) {
  EXPECT_EQ(BytesOf(Hll()), kEmptySketch);
  std::mt19937_64 random(1);
  Hll hll;
  for (uint64_t count = 1, next_check = 1; count <= 2'000'000; ++count) {
    const uint64_t hash = random();
    hll.Add(hash);
    hll.Add(hash);
    if (count < next_check) continue;
    next_check = count + (count / 8);
    const auto exact = static_cast<double>(count);
    ASSERT_NEAR(static_cast<double>(Hll::Parse(BytesOf(hll)).Estimate()), exact,
                count <= Hll::kMaxExact ? 0 : exact * 0.025);
  }
}

TEST(Hll, MergingGivesTheSameBytesAsAdding) {
  constexpr auto kSizes = std::to_array<size_t>({0, 1, 600, Hll::kMaxExact, 5000});
  std::mt19937_64 random(2);
  for (const size_t left_size : kSizes) {
    for (const size_t right_size : kSizes) {
      Hll left;
      Hll right;
      Hll both;
      for (size_t i = 0; i < left_size + right_size; ++i) {
        const uint64_t hash = random();
        (i < left_size ? left : right).Add(hash);
        both.Add(hash);
      }
      left.Merge(right);
      EXPECT_EQ(BytesOf(left), BytesOf(both));
    }
  }
}

}  // namespace
}  // namespace thetis
