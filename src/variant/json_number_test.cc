#include "variant/json_number.h"

#include <gtest/gtest.h>

#include <random>
#include <string>

#include "variant/testing.h"

namespace thetis::test {
namespace {

std::string Describe(const JsonNumber& number) {
  if (number.form == JsonNumber::Form::kInvalid) return "invalid";
  if (number.form == JsonNumber::Form::kLong) return "long";
  if (number.tag != kDoubleTag)
    return std::to_string(number.word) + "/" + std::to_string(number.tag);
  const NumberText text = TextOfWord(number.leaf());
  return "double " + std::string(text.view());
}

// Reads `text` padded and unpadded, which must agree.
std::string Read(const std::string& text) {
  const std::string padded = text + "," + std::string(40, '1');
  JsonNumber scanned = ScanJsonNumber(padded.data());
  if (scanned.end != padded.data() + text.size()) scanned = {};
  EXPECT_EQ(Describe(scanned), Describe(ParseJsonNumber(text))) << text;
  return Describe(scanned);
}

std::string RandomDigits(std::mt19937& random, size_t max_size) {
  std::string digits(1 + (random() % max_size), '0');
  for (char& digit : digits) digit = "0000123456789"[random() % 13];
  return digits;
}

TEST(JsonNumberTest, Classifies) {
  EXPECT_EQ(Read("0"), "0/0");
  EXPECT_EQ(Read("-1.50"), "-150/2");
  EXPECT_EQ(Read("12345678"), "12345678/0");
  EXPECT_EQ(Read("9223372036854775807"), "9223372036854775807/0");
  EXPECT_EQ(Read("-9223372036854775808"), "-9223372036854775808/0");
  EXPECT_EQ(Read("9223372036854775808"), "long");
  EXPECT_EQ(Read("18446744073709551617"), "long");
  EXPECT_EQ(Read("0." + std::string(37, '0') + "1"), "1/38");
  EXPECT_EQ(Read("0." + std::string(38, '0') + "1"), "long");
  EXPECT_EQ(Read("-0.0"), "double -0");
  EXPECT_EQ(Read("1E+3"), "double 1000");
  EXPECT_EQ(Read("1.7976931348623157e308"), "double 1.7976931348623157e+308");
  EXPECT_EQ(Read("5e-324"), "double 5e-324");
  EXPECT_EQ(Read("4e-324"), "long");
  EXPECT_EQ(Read("1e-400"), "long");
  EXPECT_EQ(Read("1e400"), "long");
  EXPECT_EQ(Read("9007199254740993e0"), "long");
}

TEST(JsonNumberTest, ThePointMayStandAnywhereInAnyLength) {
  const std::string digits = "1234567890987654321357924680135792468";
  for (size_t size = 1; size <= digits.size(); ++size) {
    for (size_t whole = 1; whole <= size; ++whole) {
      std::string text = digits.substr(0, size);
      const std::string exact = size > 19 ? "long" : text + "/" + std::to_string(size - whole);
      if (whole < size) text.insert(whole, ".");
      EXPECT_EQ(Read(text), exact);
    }
  }
}

TEST(JsonNumberTest, RefusesWhatJsonDoes) {
  for (const char* text : {"", "-", "+1", "01", "-00", "1.", ".5", "1.e1", "1e", "1e+", "1e+-1",
                           "--1", "1.2.3", "0x1", "NaN", "1:", "1/", "1\xB1", " 1"}) {
    EXPECT_EQ(Read(text), "invalid") << text;
  }
}

TEST(JsonNumberTest, EveryNumberReadsBackWithItsValue) {
  std::mt19937 random(1);
  for (int i = 0; i < 30'000; ++i) {
    const size_t max_digits = i % 4 == 0 ? 45 : 12;
    std::string text = random() % 2 == 0 ? "-" : "";
    text += RandomDigits(random, max_digits);
    if (random() % 2 == 0) text += "." + RandomDigits(random, max_digits);
    if (random() % 3 == 0) text += (random() % 2 == 0 ? "e-" : "E") + RandomDigits(random, 3);
    if (Read(text) == "invalid") continue;
    const std::string printed = ToJson(EncodeNumber(text));
    ASSERT_NE(Read(printed), "invalid");
    ASSERT_TRUE(NumberDigits::Parse(text).value().SameValue(NumberDigits::Parse(printed).value()))
        << text << " became " << printed;
  }
}

}  // namespace
}  // namespace thetis::test
