#include "load/stream_load.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "base/testing.h"
#include "query/query_engine.h"
#include "table/table_scan.h"
#include "types/text.h"
#include "variant/json_error.h"
#include "variant/json_parser.h"
#include "variant/json_printer.h"

namespace thetis {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

ColumnSchema Of(const std::string& name, TypeId id) { return {.name = name, .type = {.id = id}}; }

// A field of a reply, as text.
std::string Field(const std::string& reply, const std::string& name) {
  JsonParser parser;
  std::string text;
  AppendVariantText(VariantView(parser.Parse(reply)).Seek({&name, 1}).value(), text);
  return text;
}

class StreamLoadTest : public testing::Test {
 protected:
  StreamLoadTest() {
    storage_.catalog().CreateDatabase("d");
    Create({Of("id", TypeId::kInt), Of("v", TypeId::kVariant)});
  }

  // Replaces the table.
  void Create(std::vector<ColumnSchema> columns) {
    if (!storage_.catalog().snapshot()->GetDatabase("d").tables.empty()) {
      storage_.catalog().DropTable("d", "t");
    }
    for (uint32_t i = 0; i < columns.size(); ++i) columns[i].id = i;
    storage_.catalog().CreateTable("d", "t", {.columns = std::move(columns)});
  }

  static void Send(StreamLoad& load, std::string_view body) {
    while (!body.empty() && !load.failed()) {
      const std::span<char> space = load.BodyBuffer();
      const size_t bytes = body.copy(space.data(), space.size());
      load.Received(bytes);
      body.remove_prefix(bytes);
    }
  }

  std::string Reply(std::string_view body, LoadHeaders headers = {}) {
    headers.emplace("format", "json");
    StreamLoad load(storage_, engine_, "d", "t", headers);
    Send(load, body);
    return load.Finish();
  }

  std::string Message(std::string_view body, const LoadHeaders& headers = {}) {
    return Field(Reply(body, headers), "Message");
  }

  // Each row's values joined by '|', sorted.
  std::vector<std::string> Rows() {
    const TablePtr table = storage_.catalog().snapshot()->GetTable("d", "t");
    ScanRequest request;
    for (const ColumnSchema& column : table->schema->columns) {
      request.columns.push_back({.column_id = column.id, .type = column.type});
    }
    TableScan scan(storage_, table, request, table->AllTablets());
    std::vector<std::string> rows;
    for (ScanCursor cursor(scan); cursor.Next();) {
      for (size_t row = 0; row < cursor.size(); ++row) {
        std::string& text = rows.emplace_back();
        for (size_t index = 0; index < request.columns.size(); ++index) {
          if (index > 0) text += '|';
          AppendValue(cursor.Read(index), row, text);
        }
      }
    }
    std::ranges::sort(rows);
    return rows;
  }

  static void AppendValue(const Column& column, size_t row, std::string& text) {
    if (column.IsNull(row)) {
      text += "NULL";
    } else if (column.type().is_variant()) {
      AppendJson(VariantView(column.GetString(row)), text);
    } else {
      AppendText(column, row, text);
    }
  }

  TemporaryDirectory directory_;
  Storage storage_{{.data_dir = directory_.path()}};
  QueryEngine engine_{storage_, {.spill_dir = directory_.path() / "spill"}};
};

TEST_F(StreamLoadTest, ConvertsValuesExactly) {
  Create({Of("big", TypeId::kLargeInt),
          {.name = "price", .type = {.id = TypeId::kDecimal, .precision = 38, .scale = 2}},
          Of("flag", TypeId::kBoolean),
          Of("day", TypeId::kDate),
          Of("text", TypeId::kString)});
  EXPECT_EQ(
      Message(
          R"({"big": 170141183460469231731687303715884105727, "price": 123456789012345678901234567890123456.78, "text": 1.50}
{"big": "2", "price": 1.25, "flag": true, "day": "2026-03-01", "text": "a\u00e9\n"}
{"big": 3e1, "price": 7, "flag": 0, "text": { "a" : [1, "b c"] } }
{"big": true, "text": false})"),
      "OK");
  EXPECT_THAT(Rows(), ElementsAre("170141183460469231731687303715884105727|"
                                  "123456789012345678901234567890123456.78|NULL|NULL|1.50",
                                  "1|NULL|NULL|NULL|false", "2|1.25|1|2026-03-01|a\xC3\xA9\n",
                                  R"(30|7.00|0|NULL|{"a":[1,"b c"]})"));
}

TEST_F(StreamLoadTest, KeepsAVariantAsItCame) {
  EXPECT_EQ(Message(R"({"id": 1, "v": "{\"a\": 1}"}
{"id": 2, "v": null}
{"id": 3}
{"id": 4, "v": {"a": null, "b": [1]}})"),
            "OK");
  EXPECT_THAT(Rows(),
              ElementsAre(R"(1|"{\"a\": 1}")", "2|NULL", "3|NULL", R"(4|{"a":null,"b":[1]})"));
}

TEST_F(StreamLoadTest, MatchesKeysInAnyCaseAndOrderAndTheLastWins) {
  EXPECT_EQ(Message(R"({"V": 1, "\u0049d": 1}
{"id": "no number", "v": {"a": 1}, "ID": 2, "v": {"b": 2}}
{"v": [], "id": 3, "v": null})"),
            "OK");
  EXPECT_THAT(Rows(), ElementsAre("1|1", R"(2|{"b":2})", "3|NULL"));
}

TEST_F(StreamLoadTest, GivesDefaultsOnlyToAbsentKeys) {
  Create({{.name = "id", .nullable = false}, {.name = "n", .default_text = "7"}});
  EXPECT_EQ(Message("{\"id\": 1}\n{\"id\": 2, \"n\": null}"), "OK");
  EXPECT_THAT(Message(R"({"id": 3, "n": 0})", {{"columns", "`ID`"}}), HasSubstr("ignored: `n`"));
  EXPECT_THAT(Message(R"({"id": null})"), HasSubstr("byte 8, column `id`: the column is NOT NULL"));
  EXPECT_THAT(Message(R"({"n": 1})"), HasSubstr("column `id`: the column is NOT NULL and has no"));
  EXPECT_THAT(Message(R"({"n": 1})", {{"columns", "n"}}), HasSubstr("Add it to the"));
  EXPECT_THAT(Rows(), ElementsAre("1|7", "2|NULL", "3|7"));
}

TEST_F(StreamLoadTest, ReportsKeysThatMatchNoColumn) {
  EXPECT_EQ(Message("{\"id\": 1, \"x\": {}}\n{\"y\": 1, \"x\": 2, \"id\": 2}"),
            "OK. Keys that match no column were ignored: `x`, `y`.");
  EXPECT_THAT(Message(R"({"id":1,"a":1,"b":1,"c":1,"d":1,"e":1,"f":1})"),
              HasSubstr("`e` and others"));
  EXPECT_THAT(Message(R"({"a": 1})"), HasSubstr(R"(send 'jsonpaths: ["$"]' and 'columns: v')"));
}

TEST_F(StreamLoadTest, FollowsJsonPaths) {
  Create({Of("id", TypeId::kInt), Of("v", TypeId::kVariant), Of("part", TypeId::kVariant),
          Of("text", TypeId::kString), Of("dotted", TypeId::kString)});
  const LoadHeaders headers{{"jsonpaths", R"(["$.a.b", "$.a", "$.", "$", "$.\"a.b\""])"},
                            {"columns", "id, part, v, text, dotted"}};
  EXPECT_EQ(Message(R"({"\u0061": {"b": 1}, "a.b": "x"}
{"a": {"b": 2}, "a": 5, "A": {"b": 3}})",
                    headers),
            "OK");
  EXPECT_THAT(Rows(),
              ElementsAre(R"(1|{"a":{"b":1},"a.b":"x"}|{"b":1}|{"\u0061":{"b":1},"a.b":"x"}|x)",
                          R"(NULL|{"A":{"b":3},"a":5}|5|{"a":{"b":2},"a":5,"A":{"b":3}}|NULL)"));
  EXPECT_THAT(Message(R"({"ID": 1})", {{"jsonpaths", R"(["$.id"])"}, {"columns", "id"}}),
              HasSubstr("none of the paths"));
}

TEST_F(StreamLoadTest, NamesThePlaceAndTheCauseOfABadRow) {
  for (const auto& [row, message] : std::vector<std::pair<std::string, std::string>>{
           {R"({"id": 1.5})", "Line 3, byte 8, column `id`: 1.5 does not fit INT"},
           {R"({"id": 3000000000})", "Line 3, byte 8, column `id`: 3000000000 is out of range"},
           {R"({"id": [1]})", "Line 3, byte 8, column `id`: \"[1]\" is not a valid INT"},
           {R"({"v": {"a": 01}})", "Line 3, byte 13, column `v`: a number is malformed"},
           {R"({"id": 1, "other": [tru]})", "Line 3, byte 21: expected a JSON value"},
           {R"({"id": 1, "\x": 1})", "a string has an invalid escape"},
           {R"({"id": 1} {"id": 2})", "Line 3, byte 11: text follows"},
           {R"({"id": 1} x)", "Line 3: the line does not end with"},
           {R"({"v": NaN})", "(at 'NaN}')"},
           {"{\"id\": 1}\r{\"id\": 2}", "Line 3, byte 10: the line ends in a bare carriage return"},
           {"{", "'read_json_by_line: false'"},
           {"{\"v\": \"\xFF\"}", "Line 3: the text is not valid UTF-8"},
           {"{\"v\": " + std::string(100'000, '[') + "}", "nest more than"},
           {" [{}]", "Line 3, byte 2: found an array"},
           {"1,2", "expected a row, which is a JSON object, but found '1,2'"}}) {
    EXPECT_THAT(Message("{\"id\": 0}\r\n\n" + row + "\n{\"id\": \"later\"}"), HasSubstr(message));
  }
  EXPECT_THAT(Rows(), IsEmpty());
}

TEST_F(StreamLoadTest, NamesTheEarliestFaultOfALongBody) {
  constexpr size_t kBadRow = 250'000;
  const auto body = [](std::string_view separator) {
    std::string text;
    for (size_t row = 1; row <= 2 * kBadRow; ++row) {
      text += row < kBadRow ? R"({"id": 100})" : R"({"id": "x"})";
      text += separator;
    }
    return text;
  };
  const std::string reply = Reply(body("\n\n"));
  EXPECT_THAT(Field(reply, "Message"), testing::StartsWith("Line 499999, byte 8, column `id`"));
  EXPECT_EQ(Field(reply, "NumberTotalRows"), "250000");
  EXPECT_EQ(Field(reply, "NumberLoadedRows"), "0");
  EXPECT_THAT(Message("\n[" + body(","), {{"strip_outer_array", "true"}}),
              testing::StartsWith("Line 2, byte 2999997 (row 250000), column `id`"));
  EXPECT_THAT(Rows(), IsEmpty());
}

TEST_F(StreamLoadTest, CountsRowsAndLinesAcrossTheSlicesOfAChunk) {
  // A default this long leaves room for only a few rows in a slice.
  ColumnSchema padding = Of("padding", TypeId::kString);
  padding.default_text = std::string(size_t{1} << 19, 'x');
  Create({Of("id", TypeId::kInt), padding});
  std::string rows;
  for (int id = 10; id < 30; ++id)
    rows += fmt::format(R"({{"id": {}, "padding": ""}}{})", id, '\n');

  EXPECT_THAT(Message(rows + R"({"id": "x"})" + '\n' + rows),
              testing::StartsWith("Line 21, byte 8, column `id`"));
  EXPECT_THAT(Message(rows + "x", {{"read_json_by_line", "false"}}),
              testing::StartsWith("Line 21, byte 1 (row 21)"));
  EXPECT_EQ(Message(rows), "OK");
  std::vector<std::string> expected;
  for (int id = 10; id < 30; ++id) expected.push_back(fmt::format("{}|", id));
  EXPECT_EQ(Rows(), expected);
}

TEST_F(StreamLoadTest, AcceptsADamagedRowOnlyIfItIsStillJson) {
  Create({Of("s", TypeId::kString), Of("n", TypeId::kString), Of("v", TypeId::kVariant)});
  const std::string original =
      R"({"s":{"a":[true,null]},"x":[{"y":"\n"},-1.5e3],"n":10,"v":{"k":[{}]},"s":"z"})";
  constexpr std::string_view kBytes = "{}[]\",:\\ 0en";
  std::mt19937 random(3);
  JsonParser parser;
  for (int round = 0; round < 1500; ++round) {
    std::string row = original;
    for (size_t edits = 1 + (random() % 2); edits > 0; --edits) {
      const size_t place = random() % row.size();
      const size_t removed = random() % 3;
      const size_t added = random() % 2;
      row.replace(place, removed, added, kBytes[random() % kBytes.size()]);
    }
    bool is_json = true;
    try {
      parser.Parse(row);
    } catch (const JsonError&) {
      is_json = false;
    }
    // The second row fails every load, so that none pays for a commit.
    const LoadHeaders by_path{{"jsonpaths", R"(["$.s.a", "$.n", "$.s"])"}};
    EXPECT_EQ(Message(row + "\n?").starts_with("Line 2"), is_json) << row;
    EXPECT_EQ(Message(row + "\n?", by_path).starts_with("Line 2"), is_json) << row;
    EXPECT_EQ(Message(row + "\n?", {{"read_json_by_line", "false"}})
                  .contains("Line 2, byte 1 (row 2): expected a row"),
              is_json)
        << row;
  }
}

TEST_F(StreamLoadTest, RefusesHeadersByName) {
  for (const auto& [name, value] :
       std::vector<std::pair<std::string, std::string>>{{"format", "parquet"},
                                                        {"column_separator", ","},
                                                        {"compress_type", "gz"},
                                                        {"strict_mode", "false"},
                                                        {"max_filter_ratio", "0.1"},
                                                        {"two_phase_commit", "true"},
                                                        {"strip_outer_array", "yes"},
                                                        {"timeout", "0"},
                                                        {"columns", "id, v ="},
                                                        {"columns", "id, ID"},
                                                        {"columns", "nope"},
                                                        {"jsonpaths", "$.id"},
                                                        {"jsonpaths", R"(["$.id"])"},
                                                        {"jsonpaths", R"(["$.a[0]", "$"])"}}) {
    EXPECT_THAT(Message(R"({"id": 1})", {{name, value}}), HasSubstr("'" + name)) << value;
  }
  EXPECT_THAT(Rows(), IsEmpty());
  EXPECT_EQ(Message(R"({"id": 1})", {{"format", "JSON"},
                                     {"strict_mode", "true"},
                                     {"max_filter_ratio", "0.0"},
                                     {"merge_type", "append"},
                                     {"timeout", "600"},
                                     {"user-agent", "curl"}}),
            "OK");
}

TEST_F(StreamLoadTest, RepliesInValidJsonWhateverTheHeadersHold) {
  const std::string reply = Reply("", {{"label", "\"\xFF"}, {"comment", "a \"b\"\\"}});
  EXPECT_EQ(Field(reply, "Status"), "Fail");
  EXPECT_EQ(Field(reply, "Comment"), "a \"b\"\\");
}

TEST_F(StreamLoadTest, AnAbandonedLoadStoresNothingAndFreesItsLabel) {
  const LoadHeaders headers{{"format", "json"}, {"label", "l"}};
  {
    StreamLoad load(storage_, engine_, "d", "t", headers);
    for (int i = 0; i < 300'000; ++i) Send(load, "{\"id\": 1}\n");
    EXPECT_EQ(Field(Reply("", headers), "ExistingJobStatus"), "RUNNING");
  }
  EXPECT_EQ(Message(R"({"id": 2})", headers), "OK");
  EXPECT_EQ(Field(Reply("", headers), "ExistingJobStatus"), "FINISHED");
  EXPECT_THAT(Rows(), ElementsAre("2|NULL"));
}

}  // namespace
}  // namespace thetis
