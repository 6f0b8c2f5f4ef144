#include "types/widening.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "types/cast.h"
#include "types/testing.h"

namespace thetis::test {
namespace {

struct Extremes {
  Type type;
  std::vector<std::string> values;
};

std::vector<Extremes> Samples() {
  return {
      {kBoolean, {"0", "1"}},
      {kTinyInt, {"-128", "127"}},
      {kSmallInt, {"-32768", "32767"}},
      {kInt, {"-2147483648", "2147483647"}},
      {kBigInt, {"-9223372036854775808", "9223372036854775807"}},
      {kLargeInt, {"-170141183460469231731687303715884105728"}},
      {kFloat, {"-3.4028235e38", "-1.1754944e-38", "0.1", "-9.999999e15", "-0.00012345678"}},
      {kDouble, {"-1.7976931348623157e308", "-2.2250738585072014e-308", "-0.00012345678901234567"}},
      {Decimal(3, 3), {"-0.999"}},
      {Decimal(3, 0), {"-999"}},
      {Decimal(12, 2), {"-9999999999.99", "0.01"}},
      {Decimal(38, 19), {"-9999999999999999999.9999999999999999999"}},
      {kDate, {"0001-01-01", "9999-12-31"}},
      {DateTime(0), {"9999-12-31 23:59:59"}},
      {DateTime(6), {"9999-12-31 23:59:59.999999"}},
      {Varchar(4), {"abcd"}},
      {kString, {std::string(100, 'a')}},
  };
}

TEST(Widening, EveryValueCastsThereAndBack) {
  std::vector<Type> targets;
  for (const Extremes& sample : Samples()) targets.push_back(sample.type);
  for (uint32_t length = 1; length <= 45; ++length) targets.push_back(Varchar(length));
  for (const auto& [from, values] : Samples()) {
    for (const Type& to : targets) {
      if (!CanWiden(from, to)) continue;
      for (const std::string& value : values) {
        SCOPED_TRACE(value + " to " + to.ToString());
        Column original = MakeColumn(from);
        Column wide = MakeColumn(to);
        Column back = MakeColumn(from);
        ASSERT_EQ(SetFromText(original, 0, value, Fit::kExact), Conversion::kOk);
        ASSERT_EQ(CastValue(original, 0, wide, 0, Fit::kExact), Conversion::kOk);
        EXPECT_EQ(Show(back, 0, CastValue(wide, 0, back, 0, Fit::kExact)), Show(original));
      }
    }
  }
}

TEST(Widening, NeedsNoMoreRoomThanTheValuesDo) {
  EXPECT_TRUE(CanWiden(kInt, Decimal(12, 2)));
  EXPECT_TRUE(CanWiden(kInt, kDouble));
  EXPECT_TRUE(CanWiden(kInt, Varchar(11)));
  EXPECT_TRUE(CanWiden(kDate, DateTime(0)));
}

TEST(Widening, KeepsSortKeysOnlyAtTheSameScale) {
  EXPECT_TRUE(KeepsSortKeys(Decimal(4, 2), Decimal(20, 2)));
  EXPECT_TRUE(KeepsSortKeys(DateTime(0), DateTime(6)));
  EXPECT_FALSE(KeepsSortKeys(Decimal(4, 2), Decimal(20, 3)));
  EXPECT_FALSE(KeepsSortKeys(kDate, DateTime(0)));
}

}  // namespace
}  // namespace thetis::test
