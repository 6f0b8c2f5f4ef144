#include "load/chunker.h"

#include <gmock/gmock.h>

#include <random>

#include "load/csv_framer.h"
#include "load/json_framer.h"

namespace thetis {
namespace {

struct Outcome {
  std::vector<std::string> rows;
  std::string flaw;
  size_t bytes_taken = 0;
};

Outcome Cut(std::string_view body, Framer& framer, size_t chunk_bytes, size_t read_bytes) {
  Chunker chunker(framer, chunk_bytes);
  Outcome outcome;
  const auto collect = [&](std::unique_ptr<BodyChunk> chunk) {
    if (!chunk) return;
    for (const BodyChunk::Row& row : chunk->rows) {
      outcome.rows.emplace_back(chunk->TextOf(row));
    }
    if (chunk->flaw) outcome.flaw = chunk->flaw->cause;
    chunker.Recycle(std::move(chunk));
  };
  while (outcome.bytes_taken < body.size() && outcome.flaw.empty()) {
    const std::span<char> space = chunker.Space();
    const size_t bytes =
        body.copy(space.data(), std::min(space.size(), read_bytes), outcome.bytes_taken);
    outcome.bytes_taken += bytes;
    collect(chunker.Received(bytes));
  }
  if (outcome.flaw.empty()) collect(chunker.Finish());
  return outcome;
}

Outcome Cut(std::string_view body, JsonFraming framing, size_t chunk_bytes, size_t read_bytes) {
  JsonFramer framer(framing);
  return Cut(body, framer, chunk_bytes, read_bytes);
}

// A row whose string is full of what could be taken for its end.
std::string TrickyRow(std::mt19937& random) {
  constexpr std::array kPieces{"\\\"", "\\\\", "}", "]", "{", "[", ",", "x", "\\n", "\xC3\xA9"};
  std::string text;
  for (size_t count = random() % 120; count > 0; --count)
    text += kPieces[random() % kPieces.size()];
  return R"({"a":[{},[")" + text + R"("]],"b":")" + text + "\"}";
}

TEST(ChunkerTest, FindsTheSameRowsWhereverTheBodyIsCut) {
  std::mt19937 random(7);
  for (int round = 0; round < 300; ++round) {
    std::vector<std::string> rows(random() % 20);
    std::string lines = "\xEF\xBB\xBF";
    std::string array = lines + " [";
    std::string objects = lines;
    for (std::string& row : rows) {
      row = TrickyRow(random);
      const bool is_first = &row == rows.data();
      lines += (is_first ? "" : "\n \r\n") + row;
      array += (is_first ? "" : (random() % 4 == 0 ? "]\n[" : "\n , ")) + row;
      objects += row + (random() % 2 == 0 ? "" : "\n");
    }
    array += "]\n";
    const size_t chunk_bytes = 4 + (random() % 500);
    const size_t read_bytes = 1 + (random() % 300);
    for (const auto& [body, framing] : {std::pair(lines, JsonFraming::kLines),
                                        {array, JsonFraming::kArrays},
                                        {objects, JsonFraming::kObjects}}) {
      const Outcome outcome = Cut(body, framing, chunk_bytes, read_bytes);
      ASSERT_EQ(outcome.flaw, "") << body;
      ASSERT_EQ(outcome.rows, rows) << body;
    }
  }
}

TEST(ChunkerTest, FindsTheSameCsvRowsWhereverTheBodyIsCut) {
  const CsvDialect dialect{
      .separator = "~~", .line_end = "<>", .quote = '"', .escape = '\\', .skipped_lines = 2};
  constexpr std::array kFields{"",        "a<b",   "5\"",     R"(x~~~")",   R"("<>")",
                               R"("""")", R"("")", R"("\\")", R"("\"<>~~")"};
  std::mt19937 random(7);
  for (int round = 0; round < 300; ++round) {
    std::vector<std::string> rows(random() % 20, "1");
    std::string body = "\xEF\xBB\xBF\"title<>";
    for (std::string& row : rows) {
      for (size_t count = random() % 6; count > 0; --count) {
        row += dialect.separator + kFields[random() % kFields.size()];
      }
      body += (random() % 4 == 0 ? "<><>" : "<>") + row;
    }
    CsvFramer framer(dialect);
    const size_t chunk_bytes = 4 + (random() % 50);
    const Outcome outcome = Cut(body, framer, chunk_bytes, 1 + (random() % 30));
    ASSERT_EQ(outcome.flaw, "") << body;
    ASSERT_EQ(outcome.rows, rows) << body;
  }
}

TEST(ChunkerTest, ChecksWhatLiesBetweenTheRowsOfAnArray) {
  for (const auto& [body, cause] : {std::pair("[{},]", "expected a row"),
                                    {"[,{}]", "expected a row"},
                                    {"[{},1]", "expected a row"},
                                    {"[[{}]]", "expected a row"},
                                    {"[{} {}]", "expected ',' or ']'"},
                                    {"[{}]]", "expected an array"},
                                    {"[{}],[{}]", "expected an array"},
                                    {"{}", "leave out the header"},
                                    {"[{}", "ends before the array's ']'"},
                                    {"[{},", "ends before the array's ']'"},
                                    {"[{\"a}]", "never ends"}}) {
    for (const size_t chunk_bytes : {4, 64}) {
      EXPECT_THAT(Cut(body, JsonFraming::kArrays, chunk_bytes, 1).flaw, testing::HasSubstr(cause))
          << body;
    }
  }
}

TEST(ChunkerTest, TakesARowUpToTheLimitAndStopsReadingPastIt) {
  constexpr size_t kChunkBytes = size_t{1} << 20;
  std::string body = "{" + std::string(kMaxRowBytes - 2, ' ') + "}\n{}";
  for (const JsonFraming framing : {JsonFraming::kLines, JsonFraming::kObjects}) {
    EXPECT_EQ(Cut(body, framing, kChunkBytes, SIZE_MAX).rows.size(), 2U);
  }
  body.insert(1, 100, ' ');
  for (const JsonFraming framing : {JsonFraming::kLines, JsonFraming::kObjects}) {
    const Outcome outcome = Cut(body, framing, kChunkBytes, SIZE_MAX);
    EXPECT_THAT(outcome.flaw, testing::HasSubstr("limit of 100 MB"));
    EXPECT_EQ(outcome.bytes_taken, kMaxRowBytes + 1);
  }
}

TEST(ChunkerTest, DoesNotWaitForTheEndOfALineThatIsAnArray) {
  const Outcome outcome = Cut("[" + std::string(1000, ' '), JsonFraming::kLines, 64, 64);
  EXPECT_THAT(outcome.flaw, testing::HasSubstr("strip_outer_array"));
  EXPECT_EQ(outcome.bytes_taken, 64U);
}

}  // namespace
}  // namespace thetis
