#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <string>
#include <vector>

#include "base/memory_budget.h"
#include "segment/path_hash.h"
#include "segment/row_buffer.h"
#include "segment/segment_writer.h"
#include "segment/stripe_cursor.h"
#include "segment/stripe_encoder.h"
#include "types/testing.h"
#include "variant/json_parser.h"
#include "variant/testing.h"

namespace thetis {
namespace {

TEST(PathHashTest, AShardAndACheckGiveBackTheDigitsOfAnId) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 10'000; ++round) {
    const std::string path = EncodePath(Path{"a", fmt::format("{:07x}", random() >> (round % 64))});
    const PathHash hash = PathHash::Of(path);
    const std::string_view stem = PathHash::StemOf(path);
    ASSERT_TRUE(PathHash::IsStem(stem));
    const size_t shards = (1 + (random() % 40)) * PathHash::kShardMultiple;
    std::string restored;
    PathHash::Restore(stem, hash.check(), hash.ShardAmong(shards), shards, restored);
    ASSERT_EQ(restored, path);
  }
}

TEST(PathHashTest, OnlyLowerCaseDigitsAfterSomethingElseAreCut) {
  for (const Path& keys : {Path{}, Path{"abcdef"}, Path{"key", "abcdef"}, Path{"0123456", ""}}) {
    const std::string path = EncodePath(keys);
    EXPECT_EQ(PathHash::StemOf(path), path);
    EXPECT_FALSE(PathHash::IsStem(path));
  }
  for (int byte = 2; byte < 256; ++byte) {
    for (size_t place = 1; place < 7; ++place) {
      std::string path = EncodePath(Path{"x0f9a5c"});
      path[place] = static_cast<char>(byte);
      ASSERT_EQ(PathHash::StemOf(path) == "x",
                std::string_view("0123456789abcdef").contains(path[place]));
    }
  }
}

// Documents whose keys are mostly ids, in two stripes.
class DocumentMapTest : public testing::TestWithParam<uint32_t> {
 protected:
  static constexpr uint32_t kRows = 1200;

  struct StringFile final : WritableFile {
    void Append(std::string_view bytes) override { contents->append(bytes); }
    void Close() override {}

    std::shared_ptr<std::string> contents = std::make_shared<std::string>();
  };

  DocumentMapTest() {
    schema_.columns[0].variant.hash_shard_count = GetParam();
    std::mt19937_64 random(2);
    RowBuffer buffer(std::array{test::kVariant});
    JsonParser parser;
    for (uint32_t row = 0; row < kRows; ++row) {
      const auto member = [&](const std::string& key) {
        values_[key] += fmt::format("{} ", row);
        return fmt::format(R"("{}":{},)", key, row);
      };
      std::string json = "{" + member(fmt::format("shared-{:08x}", random() % 300));
      json += member(fmt::format("name {}", row)) + member(fmt::format("order_{:07}", row));
      for (int i = 0; i < 8; ++i) json += member(fmt::format("{:016x}-{:x}", random(), row));
      json += fmt::format(R"("in":{{"{:016x}":"{}"}}}})", random(), std::string(row * 9, 's'));
      const std::string_view encoded = parser.Parse(json);
      buffer.documents(0).AddEncoded(encoded);
      documents_.push_back(test::ToJson(encoded));
    }
    const RowBlock block = buffer.Finish();
    const StripeEncoder encoder(schema_, {&block});
    SegmentWriter writer(schema_, file_, 1);
    PickedRows all;
    for (uint32_t row = 0; row < kRows; ++row) all.rows.push_back({.block = 0, .row = row});
    writer.AddStripe(0, encoder.Encode(all, 0, kRows / 2, 1, kRows));
    writer.AddStripe(1, encoder.Encode(all, kRows / 2, kRows / 2, 1, kRows));
    writer.Finish();
  }

  SegmentReader Open(MemoryBudget& budget) const {
    return {OpenMemoryFile("the.segment", file_.contents), 1, &budget};
  }

  // The text at `path` in each stripe's rows from `begin` up to `end`, each followed by a space.
  std::string Read(const SegmentReader& segment, Path path, size_t begin = 0,
                   size_t end = kRows / 2) {
    StripeCursor cursor(
        schema_, {.columns = {{.column_id = 1, .path = std::move(path), .type = test::kString}}});
    std::string text;
    for (size_t stripe = 0; stripe < 2; ++stripe) {
      cursor.Begin(segment, stripe, RowRange(begin, end), 0);
      while (cursor.Next()) {
        const Column& values = cursor.Read(0);
        for (size_t row = 0; row < values.size(); ++row) {
          if (!values.IsNull(row)) text += fmt::format("{} ", values.GetString(row));
        }
      }
    }
    return text;
  }

  SegmentSchema schema_{.columns = {{.id = 1, .type = test::kVariant}}};
  StringFile file_;
  std::vector<std::string> documents_;
  std::map<std::string, std::string> values_;
};

TEST_P(DocumentMapTest, EveryKeyIsFoundWhetherOrNotIndexesAreKept) {
  std::vector<size_t> memory;
  for (const size_t limit : {0, 1 << 20}) {
    MemoryBudget budget(limit);
    const SegmentReader segment = Open(budget);
    size_t count = 0;
    for (const auto& [key, values] : values_) {
      if (++count % 23 != 0 && !key.starts_with("shared")) continue;
      ASSERT_EQ(Read(segment, {key}), values) << key;
      const std::string neighbour = key.substr(0, key.size() - 1) + 'f';
      if (!values_.contains(neighbour)) {
        ASSERT_EQ(Read(segment, {neighbour}), "") << neighbour;
      }
    }
    memory.push_back(segment.memory_bytes());
  }
  EXPECT_GT(memory[1], memory[0] + (size_t{kRows} * 10 * sizeof(uint16_t)));
}

TEST_P(DocumentMapTest, AnyStretchOfDocumentsComesBack) {
  MemoryBudget budget(0);
  const SegmentReader segment = Open(budget);
  for (const auto& [begin, end] : {std::pair(0, 600), {0, 1}, {599, 600}, {301, 304}, {7, 400}}) {
    std::string expected;
    for (const uint32_t first : {0U, kRows / 2}) {
      for (int row = begin; row < end; ++row) expected += documents_[first + row] + ' ';
    }
    ASSERT_TRUE(Read(segment, {}, begin, end) == expected) << begin << " to " << end;
  }
}

// The last stores ids as stems.
INSTANTIATE_TEST_SUITE_P(Shards, DocumentMapTest, testing::Values(1, 64, 256));

}  // namespace
}  // namespace thetis
