#include "variant/document_shredder.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <optional>
#include <random>
#include <string>

#include "variant/document_assembler.h"
#include "variant/json_parser.h"
#include "variant/json_walk.h"
#include "variant/testing.h"

// The parser and the shredder read JSON by separate code, so each case goes through both.
namespace thetis {
namespace {

// As in a load, the document is a value inside a row.
void AddText(DocumentShredder& shredder, const std::string& json) {
  simdjson::ondemand::parser parser;
  const simdjson::padded_string row("[" + json + "]");
  simdjson::ondemand::document document = CheckJson(parser.iterate(row), nullptr);
  size_t values = 0;
  for (auto value : CheckJson(document.get_array(), nullptr)) {
    shredder.AddJson(CheckJson(value, nullptr), 0);
    ++values;
  }
  if (values != 1 || !document.at_end()) ThrowJsonError(simdjson::TRAILING_CONTENT, nullptr);
}

std::vector<std::string> Reassemble(DocumentShredder& shredder) {
  const ShreddedDocuments documents = shredder.Finish();
  DocumentAssembler assembler;
  std::vector<std::string> texts;
  for (const ShreddedDocuments::Row& row : documents.rows) {
    texts.push_back(row.count == 0
                        ? "NULL"
                        : test::ToJson(assembler.Assemble(row.entries(), documents.paths, 0)));
  }
  return texts;
}

std::string Parsed(const std::string& json) { return test::ToJson(JsonParser().Parse(json)); }

std::string Shredded(const std::string& json) {
  DocumentShredder shredder;
  AddText(shredder, json);
  return Reassemble(shredder).at(0);
}

void ExpectReads(const std::string& json, const std::string& expected) {
  EXPECT_EQ(Parsed(json), expected) << json;
  EXPECT_EQ(Shredded(json), expected) << json;
}

void ExpectRefused(const std::string& json, ErrorCode code = ErrorCode::kBadValue) {
  EXPECT_EQ(test::FailureOf([&] { Parsed(json); }), code) << json;
  EXPECT_EQ(test::FailureOf([&] { Shredded(json); }), code) << json;
}

std::string Nested(size_t depth, std::string_view open, std::string_view close) {
  std::string json;
  for (size_t i = 0; i < depth; ++i) json += open;
  json += '1';
  for (size_t i = 0; i < depth; ++i) json += close;
  return json;
}

TEST(DocumentShredderTest, KeepsEveryKindOfValue) {
  for (const std::string json :
       {"null", "true", "0", R"("")", "[]", "{}", "[{},[null]]", "123456789012345678901234567890",
        R"({"":{"":{}},"a":{"b":null},"a.b":[]})", R"({"\u0000":1,"\u0001":{"\u0000":2}})"}) {
    ExpectReads(json, json);
  }
  ExpectReads(" {\n\"b\"\t: 1 ,\r\"a\\\"\" : { } , \"c\" :true } ", R"({"a\"":{},"b":1,"c":true})");
}

TEST(DocumentShredderTest, TheLastOfARepeatedKeyWins) {
  ExpectReads(R"({"a":1,"a":2,"a":3})", R"({"a":3})");
  ExpectReads(R"({"a":{"x":1,"y":{"z":1}},"b":0,"a":2})", R"({"a":2,"b":0})");
  ExpectReads(R"({"a":1,"a":{"x":1}})", R"({"a":{"x":1}})");
  ExpectReads(R"({"a":{"x":1,"y":1},"a":{"y":2,"z":2}})", R"({"a":{"y":2,"z":2}})");
  ExpectReads(R"({"a":{"x":1},"a":{}})", R"({"a":{}})");
  ExpectReads(R"({"é/":1,"\u00e9\/":2})", R"({"é/":2})");
  ExpectReads(R"([{"a":1,"a":2}])", R"([{"a":2}])");
}

TEST(DocumentShredderTest, FindsAnEscapeHoweverFarItIsFromTheLast) {
  for (size_t gap = 0; gap < 2100; gap += gap < 70 || gap > 2030 ? 1 : 97) {
    const std::string filler(gap, 'x');
    ExpectReads(fmt::format(R"({{"a":"{0}" ,"b\u0062" :"{0}\/","c{0}\/":"\\"}})", filler),
                fmt::format(R"({{"a":"{0}","bb":"{0}/","c{0}/":"\\"}})", filler));
  }
}

TEST(DocumentShredderTest, KeysThatStartAlikeStayApart) {
  std::string json = "{";
  for (size_t size = 0; size < 40; ++size) {
    json += fmt::format(R"("{0}":{{"{0}":{1}}},)", std::string(size, 'k'), size);
  }
  json.back() = '}';
  ExpectReads(json, json);
}

TEST(DocumentShredderTest, RefusesMalformedJsonWhereverItLies) {
  const std::string long_key(kMaxShreddedObjectPathBytes + 1, 'k');
  for (const std::string bad : {"",
                                " ",
                                "{",
                                "}",
                                "[",
                                "]",
                                "[1,]",
                                "[,1]",
                                "[1 2]",
                                "[1}",
                                "{\"a\":1]",
                                "1 2",
                                "1],[2",
                                "{,}",
                                "{\"a\"}",
                                "{\"a\":}",
                                "{\"a\":1,}",
                                "{a:1}",
                                "{1:1}",
                                "{\"a\":1 \"b\":2}",
                                "01",
                                "-",
                                "+1",
                                "1.",
                                ".5",
                                "1e",
                                "1x",
                                "0x1",
                                "NaN",
                                "-Infinity",
                                "nul",
                                "nulll",
                                "tru",
                                "truex",
                                "falsey",
                                "True",
                                "'a'",
                                "\"a",
                                R"("\x")",
                                R"("\u12")",
                                R"("\ud800")",
                                R"("\udc00")",
                                "\"\t\"",
                                "\"\xff\"",
                                "\"a\"b",
                                "\"a\":1",
                                R"({"\x":1})",
                                R"({"\ud800":1})",
                                "{\"\1\":1}"}) {
    ExpectRefused(bad);
    ExpectRefused(fmt::format("[0,{}]", bad));
    ExpectRefused(fmt::format(R"({{"a":{{"b":{}}}}})", bad));
    ExpectRefused(fmt::format(R"({{"a":{},"a":1}})", bad));
    ExpectRefused(fmt::format(R"({{"{}":{{"b":{}}}}})", long_key, bad));
  }
}

TEST(DocumentShredderTest, LimitsNestingAndMembers) {
  for (const auto& [open, close] : {std::pair("[", "]"), {"{\"\":", "}"}, {"{\"key\":", "}"}}) {
    const std::string deepest = Nested(kMaxNestingDepth, open, close);
    ExpectReads(deepest, deepest);
    ExpectRefused(Nested(kMaxNestingDepth + 1, open, close), ErrorCode::kLimitExceeded);
    ExpectRefused(Nested(100'000, open, close), ErrorCode::kLimitExceeded);
  }
  std::string members = "{";
  for (size_t i = 0; i < kMaxDocumentMembers; ++i) members += "\"a\":1,";
  EXPECT_EQ(test::FailureOf([&] { Shredded(members + "\"a\":1}"); }), ErrorCode::kLimitExceeded);
}

TEST(DocumentShredderTest, AFailedOrDroppedDocumentLeavesNoTrace) {
  DocumentShredder shredder;
  AddText(shredder, R"({"a":1})");
  EXPECT_THROW(AddText(shredder, R"({"a":2,"b":[{"c":tru}]})"), JsonError);
  AddText(shredder, R"({"a":3,"b":4})");
  shredder.Truncate(1);
  shredder.AddNull();
  AddText(shredder, R"({"b":[5]})");
  EXPECT_EQ(Reassemble(shredder), (std::vector<std::string>{R"({"a":1})", "NULL", R"({"b":[5]})"}));
}

TEST(DocumentShredderTest, RandomDocumentsComeBackFromTextAndFromEncodedValues) {
  std::mt19937_64 random(1);
  DocumentShredder shredder;
  VariantBuilder builder;
  std::vector<std::string> expected;
  for (int i = 0; i < 2000; ++i) {
    const std::string json = test::AddRandomValue(random, builder, 4);
    shredder.AddEncoded(builder.Finish());
    AddText(shredder, json);
    expected.insert(expected.end(), 2, json);
  }
  EXPECT_EQ(Reassemble(shredder), expected);
}

TEST(DocumentShredderTest, KeysThatAreIdsStayRightOnceTheyAreNoLongerRemembered) {
  DocumentShredder shredder;
  std::vector<std::string> expected;
  for (int row = 0; row < 2000; ++row) {
    // Each id is repeated, and the last document brings back those of a late one.
    const std::string prefix = ",\"" + std::to_string(std::min(row, 1998)) + "_";
    std::string json = R"({"late)" + std::to_string(row / 100) + R"(":{"a":1})";
    for (int i = 0; i < 40; ++i) {
      json += prefix + std::to_string(i % 20) + R"(":{"k)" + std::to_string(i % 3) + R"(":1})";
    }
    json += '}';
    AddText(shredder, json);
    expected.push_back(Parsed(json));
  }
  EXPECT_EQ(Reassemble(shredder), expected);
}

TEST(DocumentShredderTest, AgreesWithAStrictParserOnMutatedText) {
  constexpr std::string_view kBytes = R"({}[]",:\ 019.-abtn)";
  const std::string original =
      R"({"a":{"b":1.5,"a":[true,{"b":null}],"sixteen bytes ..a":{}},"b":"x\n","ab":{"b":-10}})";
  const auto outcome = [](auto read, const std::string& json) -> std::optional<std::string> {
    try {
      return read(json);
    } catch (const JsonError&) {
      return std::nullopt;
    }
  };
  std::mt19937_64 random(2);
  simdjson::dom::parser strict;
  for (int round = 0; round < 10'000; ++round) {
    std::string json = original;
    for (size_t edits = 1 + (random() % 2); edits > 0; --edits) {
      const size_t place = random() % json.size();
      json.erase(place, random() % 3);
      json.insert(place, random() % 2, kBytes[random() % kBytes.size()]);
    }
    const std::optional<std::string> parsed = outcome(Parsed, json);
    ASSERT_EQ(parsed.has_value(), strict.parse(json).error() == simdjson::SUCCESS) << json;
    ASSERT_EQ(outcome(Shredded, json), parsed) << json;
  }
}

}  // namespace
}  // namespace thetis
