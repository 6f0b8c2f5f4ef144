#include "types/text.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>
#include <string>

#include "types/datetime.h"
#include "types/testing.h"

namespace thetis::test {
namespace {

struct Case {
  Type type;
  std::string_view text;
  std::string_view written;
  std::string_view cast = written;
};

std::string Parse(const Type& type, std::string_view text, Fit fit) {
  Column column = MakeColumn(type);
  return Show(column, 0, SetFromText(column, 0, text, fit));
}

void Check(std::initializer_list<Case> cases) {
  for (const Case& c : cases) {
    SCOPED_TRACE(std::string(c.text) + " as " + c.type.ToString());
    EXPECT_EQ(Parse(c.type, c.text, Fit::kExact), c.written);
    EXPECT_EQ(Parse(c.type, c.text, Fit::kCast), c.cast);
  }
}

TEST(TextTest, Booleans) {
  Check({{kBoolean, "TRUE", "1"},
         {kBoolean, " false ", "0"},
         {kBoolean, "1", "1"},
         {kBoolean, "0", "0"},
         {kBoolean, "2", "malformed"},
         {kBoolean, "", "malformed"}});
}

TEST(TextTest, Integers) {
  Check({{kTinyInt, "-128", "-128"},
         {kTinyInt, "128", "out of range"},
         {kSmallInt, "-32769", "out of range"},
         {kInt, " +007\t", "7"},
         {kInt, "2147483648", "out of range"},
         {kInt, "2.0", "2"},
         {kInt, "2e3", "2000", "malformed"},
         {kInt, "0e99999999999999999999", "0", "malformed"},
         {kInt, "1e99999999999999999999", "out of range", "malformed"},
         {kInt, "-2.9", "inexact", "-2"},
         {kInt, "-.9", "inexact", "0"},
         {kBigInt, "-9223372036854775808", "-9223372036854775808"},
         {kBigInt, "9223372036854775808", "out of range"},
         {kLargeInt, "-170141183460469231731687303715884105728",
          "-170141183460469231731687303715884105728"},
         {kLargeInt, "170141183460469231731687303715884105728", "out of range"}});
}

TEST(TextTest, MalformedNumbers) {
  for (const Type& type : {kInt, kDouble, Decimal(9, 2)}) {
    for (const char* text : {"", " ", "-", ".", "+-1", "1 2", "2x", "1e", "e1", "0x10", "1,5"}) {
      Check({{type, text, "malformed"}});
    }
  }
}

TEST(TextTest, Floats) {
  Check({{kDouble, "3.0", "3"},
         {kDouble, "+.1", "0.1"},
         {kDouble, "-0", "-0"},
         {kDouble, "1e15", "1000000000000000"},
         {kDouble, "1e16", "1e+16"},
         {kDouble, "1e309", "out of range"},
         {kDouble, "1e-999", "0"},
         {kDouble, "nan", "NaN"},
         {kDouble, "-inf", "-Infinity"},
         {kFloat, "0.1", "0.1"},
         {kFloat, "16777217", "16777216"},
         {kFloat, "1e15", "1000000000000000"},
         {kFloat, "-1e39", "out of range"}});
}

TEST(TextTest, Decimals) {
  Check({{Decimal(5, 2), "1.5", "1.50"},
         {Decimal(5, 2), "-.05000", "-0.05"},
         {Decimal(5, 2), "12345e-2", "123.45"},
         {Decimal(5, 2), "0.001e3", "1.00"},
         {Decimal(5, 2), "1000", "out of range"},
         {Decimal(5, 2), "-1.005", "inexact", "-1.01"},
         {Decimal(5, 2), "0.005", "inexact", "0.01"},
         {Decimal(5, 2), "0.0009", "inexact", "0.00"},
         {Decimal(5, 2), "999.995", "inexact", "out of range"},
         {Decimal(38, 0), "170141183460469231731687303715884105727.5", "inexact", "out of range"},
         {Decimal(38, 38), "-.99999999999999999999999999999999999999",
          "-0.99999999999999999999999999999999999999"}});
}

TEST(TextTest, Dates) {
  Check({{kDate, "2026-3-1", "2026-03-01"},
         {kDate, "2026/03/01", "2026-03-01"},
         {kDate, "2026.03.01", "2026-03-01"},
         {kDate, "1 Mar 2026", "2026-03-01"},
         {kDate, "01-SEPT-2026", "2026-09-01"},
         {kDate, "December 31, 2026", "2026-12-31"},
         {kDate, "20240229", "2024-02-29"},
         {kDate, "0000-01-01", "0000-01-01"},
         {kDate, "9999-12-31 00:00:00", "9999-12-31"},
         {kDate, "1969-12-31 23:59:59.9999999", "inexact", "1969-12-31"}});
  for (const char* text : {"", "2026-02-29", "2026-13-01", "0000-00-00", "26-03-01", "03/01/2026",
                           "2026-03/01", "2026-03-011", "2026031", "2026-03-01T", "2026-03-01x",
                           "1 Ma 2026", "1-Mar-26", "Mar 2026", "30 Feb 2026", "01.03.2026"}) {
    Check({{kDate, text, "malformed"}});
  }
}

TEST(TextTest, DateTimes) {
  Check({{DateTime(0), "2026-03-01", "2026-03-01 00:00:00"},
         {DateTime(0), "2026-03-01T1:02", "2026-03-01 01:02:00"},
         {DateTime(0), "2026-03-01 12:05 am", "2026-03-01 00:05:00"},
         {DateTime(0), "Mar 1 2026 1:05:09PM", "2026-03-01 13:05:09"},
         {DateTime(0), "01/Mar/2026:13:05:09 +0100", "2026-03-01 12:05:09"},
         {DateTime(0), "20260301123456", "2026-03-01 12:34:56"},
         {DateTime(0), "20260301T123456Z", "2026-03-01 12:34:56"},
         {DateTime(0), "2026-03-01 01:00:00+08:00", "2026-02-28 17:00:00"},
         {DateTime(0), "2026-03-01 01:00:00 -0330", "2026-03-01 04:30:00"},
         {DateTime(0), "0000-01-01 00:00:00+01", "out of range"},
         {DateTime(0), "9999-12-31 23:59:59.5", "inexact", "out of range"},
         {DateTime(3), "2026-03-01 12:00:00.5", "2026-03-01 12:00:00.500"},
         {DateTime(3), "1969-12-31 23:59:59.9995", "inexact", "1970-01-01 00:00:00.000"},
         {DateTime(6), "2026-03-01 12:00:00.123456000", "2026-03-01 12:00:00.123456"},
         {DateTime(6), "2026-03-01 12:00:00.123456001", "inexact", "2026-03-01 12:00:00.123456"},
         {DateTime(6), "2026-03-01 12:00:00.1234565", "inexact", "2026-03-01 12:00:00.123457"}});
  for (const std::string time :
       {"24:00:00", "12:60:00", "12:00:60", "12", "12:00:00.", "12:00:00+15:00", "12:00:00+8",
        "12:00:00 CST", "12:30.5", "13:00 PM", "1:00 M"}) {
    Check({{DateTime(6), "2026-03-01 " + time, "malformed"}});
  }
}

TEST(TextTest, LengthIsInBytesAndLimitsOnlyWrites) {
  Check({{Varchar(3), " a ", " a "}, {Varchar(3), "éé", "too long", "éé"}, {kString, "", ""}});
}

TEST(TextTest, FailuresSayWhatWouldBeAccepted) {
  EXPECT_EQ(DescribeFailure(Conversion::kOutOfRange, "300", kTinyInt),
            "300 is out of range for TINYINT (-128 to 127)");
  EXPECT_EQ(DescribeFailure(Conversion::kOutOfRange, "1e3", Decimal(5, 2)),
            "1e3 is out of range for DECIMAL(5,2) (-999.99 to 999.99)");
  EXPECT_EQ(DescribeFailure(Conversion::kMalformed, "12,50", Decimal(10, 2)),
            "\"12,50\" is not a valid DECIMAL(10,2) (expected a number, such as -12.5)");
  EXPECT_EQ(DescribeFailure(Conversion::kInexact, "2.5", kInt),
            "2.5 does not fit INT exactly (it holds whole numbers only)");
  EXPECT_EQ(DescribeFailure(Conversion::kTooLong, "abcd", Varchar(3)),
            "\"abcd\" is too long for VARCHAR(3) (4 bytes, at most 3)");
}

template <typename T>
void ExpectRoundTrip(const Type& type, T value) {
  Column column = MakeColumn(type, 2);
  column.values<T>()[0] = value;
  const std::string text = Show(column);
  ASSERT_EQ(SetFromText(column, 1, text, Fit::kExact), Conversion::kOk) << text;
  ASSERT_TRUE(column.values<T>()[1] == value) << text;
}

TEST(TextTest, RandomValuesReadBackFromTheirText) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 10'000; ++i) {
    const auto wide = static_cast<Int128>((UInt128{random()} << 64) | random()) >> (random() % 127);
    ExpectRoundTrip(kLargeInt, wide);
    ExpectRoundTrip(Decimal(38, random() % 39), wide / 2);
    const auto micros = kMinMicros + static_cast<int64_t>(random() % (kEndMicros - kMinMicros));
    ExpectRoundTrip(DateTime(6), micros);
    ExpectRoundTrip(kDate, static_cast<int32_t>(micros / kMicrosPerDay));
    const auto big = std::bit_cast<double>(random());
    if (!std::isnan(big)) ExpectRoundTrip(kDouble, big);
    const auto small = std::bit_cast<float>(static_cast<uint32_t>(random()));
    if (!std::isnan(small)) ExpectRoundTrip(kFloat, small);
  }
}

}  // namespace
}  // namespace thetis::test
