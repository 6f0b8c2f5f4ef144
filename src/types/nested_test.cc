#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <string_view>

#include "base/error.h"
#include "types/nested_type.h"
#include "types/nested_value.h"
#include "types/testing.h"

namespace thetis::test {
namespace {

using namespace std::string_view_literals;
using ::testing::HasSubstr;

Type Record() {
  return NestedType(TypeId::kStruct, {{"id", kInt}, {"tags", MapOf(kString, ArrayOf(kString))}});
}

std::string Parse(std::string_view text, const Type& type, Fit fit = Fit::kExact) {
  Column column = MakeColumn(type);
  return Show(column, 0, SetFromText(column, 0, text, fit));
}

TEST(NestedTest, BytesAreThoseOfTheFormatDocument) {
  Column column = MakeColumn(MapOf(kString, kSmallInt));
  ASSERT_EQ(SetFromText(column, 0, R"({"a":null, "bc":258})", Fit::kExact), Conversion::kOk);
  EXPECT_EQ(column.GetString(0),
            "\x02\x04\x01"
            "a"
            "\x02"
            "bc"
            "\x02\x01"sv);
}

TEST(NestedTest, EveryCutOfAValueIsFoundDamaged) {
  Column column = MakeColumn(ArrayOf(kString));
  ASSERT_EQ(SetFromText(column, 0, "[a, null, " + std::string(300, 'x') + "]", Fit::kExact),
            Conversion::kOk);
  const std::string_view bytes = column.GetString(0);
  EXPECT_EQ(Entries(column.type()).Unpack(bytes), 3);
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(Entries(column.type()).Unpack(bytes.substr(0, size)), Error) << size;
  }
}

TEST(NestedTest, RefusesBrokenPunctuation) {
  for (const std::string_view text : {"", "[", "]", "[a,]", "[,a]", "[a]]", "[[a]", "[a],[b]",
                                      R"(["a])", R"(["a"b])", R"(["\q"])", "{a}"}) {
    EXPECT_EQ(Parse(text, ArrayOf(kString), Fit::kCast), "malformed") << text;
  }
  for (const std::string_view text : {"{1}", "{1, {}, 3}", "{id: 1, {}}", "{id: 1, ID: 2}"}) {
    EXPECT_EQ(Parse(text, Record()), "malformed") << text;
  }
}

TEST(NestedTest, ZeroAndNegativeZeroAreOneKey) {
  EXPECT_EQ(Parse("{0:1, -0:2}", MapOf(kDouble, kInt)), "malformed");
  EXPECT_EQ(Parse("{NaN:1, 3:2, NaN:3}", MapOf(kDouble, kInt), Fit::kCast), "{3:2, NaN:3}");
}

TEST(NestedTest, AFailureNamesEachLevel) {
  const Type type = ArrayOf(MapOf(kString, ArrayOf(kTinyInt)));
  EXPECT_THAT(DescribeFailure(Conversion::kOutOfRange, "[{}, {a:[1, 2, 300]}]", type),
              HasSubstr("at element 2, value 1, element 3, 300 is out of range"));
}

TEST(NestedTest, AnyTextsReadBackFromWhatIsPrinted) {
  constexpr std::string_view kAlphabet = "[]{},:'\"\\ \n\0nul"sv;
  std::mt19937 random(1);
  const Type type = ArrayOf(kString);
  for (int round = 0; round < 500; ++round) {
    Entries entries(type);
    for (size_t count = random() % (round == 0 ? 1000 : 5); count > 0; --count) {
      std::string text(random() % 20, ' ');
      for (char& c : text) c = kAlphabet[random() % kAlphabet.size()];
      entries[0].SetString(entries.Add(), text);
    }
    Column values = MakeColumn(type, 2);
    entries.Pack(values, 0);
    ASSERT_EQ(SetFromText(values, 1, Show(values), Fit::kExact), Conversion::kOk) << Show(values);
    EXPECT_EQ(values.GetString(1), values.GetString(0));
  }
}

}  // namespace
}  // namespace thetis::test
