#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <random>

#include "base/testing.h"
#include "segment/key_sorter.h"
#include "segment/row_buffer.h"
#include "segment/segment_writer.h"
#include "segment/sort_key.h"
#include "segment/stored_column.h"
#include "segment/stripe_cursor.h"
#include "segment/stripe_encoder.h"
#include "segment/testing.h"
#include "segment/zone_map.h"
#include "types/testing.h"
#include "variant/json_parser.h"
#include "variant/testing.h"
#include "variant/variant_cast.h"

namespace thetis {
namespace {

using test::Value;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// NULL and then values in ascending order.
template <typename T>
Column Ascending(const Type& type, const std::vector<T>& values) {
  Column column(type);
  column.SetNull(column.AddRow());
  for (const T& value : values) {
    const size_t row = column.AddRow();
    if constexpr (std::same_as<T, std::string>) {
      column.SetString(row, value);
    } else {
      column.values<T>()[row] = value;
    }
  }
  return column;
}

Column AscendingIntegers() {
  std::vector<Int128> values;
  for (int bit = 0; bit < 127; ++bit) {
    const Int128 power = Int128{1} << bit;
    values.insert(values.end(),
                  {power - 1, power, -power, -power - 1, (power - 1) + power, -power - power});
  }
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  return Ascending(test::kLargeInt, values);
}

Column AscendingDoubles() {
  return Ascending<double>(test::kDouble,
                           {-kInfinity, -1e300, -1, -5e-324, 0, 5e-324, 1, 1e300, kInfinity, kNan});
}

// Some are longer than a key index or a zone map keeps.
Column AscendingStrings() {
  std::vector<std::string> values;
  for (const size_t shared : {0, 30, 31, 32, 60, 61, 62, 63, 64, 100}) {
    for (const std::string& end :
         std::vector<std::string>{"", {'\0'}, {'\0', '\0'}, "\1", "\2", "é"}) {
      values.push_back(std::string(shared, 'k') + end);
    }
  }
  std::ranges::sort(values);
  return Ascending(test::kString, values);
}

std::string KeyOf(const Column& column, size_t row) {
  std::string key;
  AppendSortKey(column, row, key);
  return key;
}

ValueRange Exactly(const Value& value) {
  return {.admits_null = false, .min = value, .max = value};
}

std::vector<RowRef> RowsFrom(uint32_t begin, uint32_t end) {
  std::vector<RowRef> rows;
  for (uint32_t row = begin; row < end; ++row) rows.push_back({.block = 0, .row = row});
  return rows;
}

TEST(SortKeyTest, KeysSortAsValuesAndNoneStartsAnother) {
  for (const Column& column : {AscendingIntegers(), AscendingDoubles(), AscendingStrings()}) {
    for (size_t row = 1; row < column.size(); ++row) {
      const std::string key = KeyOf(column, row);
      ASSERT_LT(KeyOf(column, row - 1), key) << test::Show(column, row);
      ASSERT_FALSE(key.starts_with(KeyOf(column, row - 1))) << test::Show(column, row);
      std::string from_scalar;
      AppendSortKey(test::ValueAt(column, row).value_or(0.0), from_scalar);
      ASSERT_EQ(from_scalar, key);
    }
  }
}

TEST(SortKeyTest, EqualValuesHaveOneKey) {
  const Column doubles = Ascending<double>(test::kDouble, {0.0, -0.0, kNan, -kNan});
  EXPECT_EQ(KeyOf(doubles, 1), KeyOf(doubles, 2));
  EXPECT_EQ(KeyOf(doubles, 3), KeyOf(doubles, 4));
  EXPECT_EQ(KeyOf(Ascending<int8_t>(test::kTinyInt, {-7}), 1),
            KeyOf(Ascending<int64_t>(test::kBigInt, {-7}), 1));
}

TEST(SortByKeyTest, MatchesAStableSort) {
  std::mt19937_64 random(1);
  for (size_t round = 0; round < 100; ++round) {
    std::vector<std::string> keys(round * 5);
    for (std::string& key : keys) {
      key.assign(round % 25, round % 2 == 0 ? '\0' : 'k');
      for (size_t more = random() % 5; more > 0; --more)
        key += static_cast<char>((random() % 3) - 1);
    }
    std::vector<uint32_t> ids(keys.size());
    std::ranges::iota(ids, 0);
    std::ranges::shuffle(ids, random);
    const auto key_of = [&](uint32_t id) { return std::string_view(keys[id]); };
    std::vector<uint32_t> expected = ids;
    std::ranges::stable_sort(expected, {}, key_of);
    SortByKey(ids, key_of);
    ASSERT_EQ(ids, expected);
  }
}

TEST(KeyIndexTest, FindsEveryRowInRangeWithLongAndNullKeys) {
  std::mt19937_64 random(2);
  const Column firsts = AscendingStrings();
  const Column seconds = Ascending<int32_t>(test::kInt, {-300, 0, 7, 70'000});
  // Each pair of values makes this many rows, which straddle the index's entries.
  constexpr size_t kCopies = 211;
  const size_t pairs = firsts.size() * seconds.size();
  RowBlock block{.row_count = pairs};
  std::array columns = {test::MakeColumn(test::kString, pairs),
                        test::MakeColumn(test::kInt, pairs)};
  std::vector<RowRef> rows;
  for (uint32_t pair = 0; pair < pairs; ++pair) {
    const size_t first = pair / seconds.size();
    const size_t second = pair % seconds.size();
    columns[0].SetString(pair, firsts.GetString(first));
    columns[1].values<int32_t>()[pair] = seconds.values<int32_t>()[second];
    if (first == 0) columns[0].SetNull(pair);
    if (second == 0) columns[1].SetNull(pair);
    rows.insert(rows.end(), kCopies, {.block = 0, .row = pair});
  }
  for (Column& column : columns) block.columns.emplace_back(std::move(column));
  Bytes encoded;
  KeyIndex::Encode(std::array<const RowBlock*, 1>{&block}, rows, 2, encoded);
  const KeyIndex index(encoded.bytes(), rows.size());

  const auto any_range = [&](const Column& values) {
    const auto any = [&] { return test::ValueAt(values, random() % values.size()); };
    ValueRange range = Exactly(any());
    if (random() % 2 == 0) range = {.admits_null = random() % 2 == 0, .min = any(), .max = any()};
    return range;
  };
  for (int round = 0; round < 1000; ++round) {
    const std::array ranges = {any_range(firsts), any_range(seconds)};
    const RowList found = index.Find(KeyRange::Of(ranges));
    for (size_t pair = 0; pair < pairs; ++pair) {
      if (test::Admits(ranges[0], test::ValueAt(block.column(0), pair)) &&
          test::Admits(ranges[1], test::ValueAt(block.column(1), pair))) {
        ASSERT_TRUE(!found.empty() && found.front() <= pair * kCopies &&
                    found.back() >= ((pair + 1) * kCopies) - 1)
            << "round " << round << ", pair " << pair;
      }
    }
  }
  EXPECT_LE(index.Find(KeyRange::Of(std::array{Exactly("é")})).size(), 3 * 1024);
  EXPECT_TRUE(index.Find(KeyRange::Of(std::array{Exactly("ü")})).empty());
}

ZoneMap Stored(const ZoneMap& zone) {
  Bytes bytes;
  zone.Encode(bytes);
  ByteReader in(bytes.bytes());
  return ZoneMap::Decode(in);
}

TEST(ZoneMapTest, NeverRulesOutAValueOfAColumn) {
  std::mt19937_64 random(3);
  for (const Column& all : {AscendingIntegers(), AscendingDoubles(), AscendingStrings()}) {
    for (int round = 0; round < 300; ++round) {
      std::vector<uint32_t> rows(all.size() - 1);
      std::ranges::iota(rows, 1);
      std::ranges::shuffle(rows, random);
      rows.resize(1 + (random() % 3));
      std::ranges::sort(rows);
      Column page(all.type());
      page.Append(all);
      page.Keep(rows);
      const ZoneMap zone = Stored(ZoneMap::Of(page));
      for (size_t row = 0; row < page.size(); ++row) {
        ASSERT_TRUE(zone.MayOverlap(Exactly(test::ValueAt(page, row)))) << test::Show(page, row);
      }
    }
  }
  const ZoneMap zone(Int128{3}, Int128{5});
  EXPECT_FALSE(zone.MayOverlap({.min = Int128{6}}));
  EXPECT_FALSE(zone.MayOverlap({.max = Int128{2}}));
}

TEST(ZoneMapTest, NeverRulesOutALeafAfterItsCast) {
  const std::vector<std::string> texts = {"0",
                                          "7",
                                          "-7",
                                          "0.5",
                                          "-0.5",
                                          "0.999",
                                          "-2.999",
                                          "16777217",
                                          "20240102",
                                          "1e-30",
                                          "1.5e300",
                                          "9007199254740993",
                                          "900719925474099.3",
                                          "9223372036854775807",
                                          "-9223372036854775808",
                                          "9223372036854775808",
                                          "922337203685477580.7",
                                          "null",
                                          "true",
                                          "[]",
                                          R"("12")",
                                          R"("9")",
                                          R"(" 5")",
                                          R"("2024-01-02")",
                                          R"("")",
                                          R"("kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkéé")"};
  const std::array types = {test::kBoolean,   test::kTinyInt,       test::kBigInt,
                            test::kLargeInt,  test::kFloat,         test::kDouble,
                            test::kDate,      test::DateTime(0),    test::Decimal(9, 0),
                            test::kString,    test::Decimal(18, 2), test::Decimal(38, 18),
                            test::Varchar(1), test::Decimal(38, 30)};
  JsonParser parser;
  Arena arena;
  std::string scratch;
  std::vector<Leaf> leaves;
  for (const std::string& text : texts) {
    Leaf& leaf = leaves.emplace_back(VariantView(parser.Parse(text)).ToLeaf(scratch));
    leaf.bytes = arena.Copy(leaf.bytes);
  }
  const auto zone_of = [&](const Leaf& first, const Leaf& second) {
    const std::array tags = {first.tag, second.tag};
    const std::array words = {PackLeaf(first, arena), PackLeaf(second, arena)};
    return Stored(ZoneMap::Of(PackedLeaves{.tags = tags, .words = words}));
  };
  for (const Type& type : types) {
    for (size_t first = 0; first < leaves.size(); ++first) {
      Column cast = test::MakeColumn(type);
      CastLeaf(leaves[first], cast, 0);
      if (cast.IsNull(0)) continue;
      for (size_t second = 0; second < leaves.size(); ++second) {
        const ZoneMap zone = zone_of(leaves[first], leaves[second]);
        ASSERT_TRUE(zone.AfterCast(type).MayOverlap(Exactly(test::ValueAt(cast, 0))))
            << texts[first] << " beside " << texts[second] << " as " << type.ToString();
      }
    }
  }
  const ZoneMap sevens = zone_of(leaves[1], leaves[2]);
  EXPECT_FALSE(sevens.AfterCast(test::kDouble).MayOverlap({.min = 8.0}));
}

struct StringFile final : WritableFile {
  void Append(std::string_view bytes) override { contents += bytes; }
  void Close() override {}

  std::string contents;
};

// Adds the bytes that are read of it to a counter.
class CountedFile final : public ReadableFile {
 public:
  CountedFile(std::string contents, size_t& bytes_read)
      : file_(OpenMemoryFile("the.segment", std::make_shared<std::string>(std::move(contents)))),
        bytes_read_(bytes_read) {}

  const std::string& name() const override { return file_->name(); }
  uint64_t size() const override { return file_->size(); }
  void ReadAt(uint64_t offset, std::span<char> out) const override {
    bytes_read_ += out.size();
    file_->ReadAt(offset, out);
  }

 private:
  std::unique_ptr<ReadableFile> file_;
  size_t& bytes_read_;
};

class SegmentTest : public testing::Test {
 protected:
  static constexpr uint64_t kId = 7;
  static constexpr size_t kBlockBytes = 4096;

  // Two stripes of documents that each have `members` of `paths` paths, and one path of their own.
  std::string Write(uint32_t rows, size_t members, size_t paths, uint64_t id = kId) {
    std::mt19937_64 random(4);
    RowBuffer buffer(std::array{test::kInt, test::kVariant});
    JsonParser parser;
    for (uint32_t row = 0; row < rows; ++row) {
      Column& keys = buffer.column(0);
      CastLeaf({.tag = kIntegerTag, .word = row}, keys, keys.AddRow());
      std::string json = fmt::format(R"({{"own{}":"{}")", row, random());
      for (size_t i = 0; i < members; ++i) {
        json += fmt::format(R"(,"p{}":{})", random() % paths, random() >> 1);
      }
      buffer.documents(1).AddEncoded(parser.Parse(json + "}"));
    }
    const RowBlock block = buffer.Finish();
    const StripeEncoder encoder(schema_, {&block});
    StringFile file;
    SegmentWriter writer(schema_, file, id);
    PickedRows all;
    all.rows.append(RowsFrom(0, rows));
    writer.AddStripe(1, encoder.Encode(all, rows / 2, rows - (rows / 2), 1, rows));
    writer.AddStripe(0, encoder.Encode(all, 0, rows / 2, 1, rows));
    const uint64_t size = writer.Finish();
    EXPECT_EQ(size, file.contents.size());
    return file.contents;
  }

  SegmentReader Open(std::string contents) {
    return {std::make_unique<CountedFile>(std::move(contents), bytes_read_), kId};
  }

  // The values that are not NULL, each followed by a space.
  std::string Read(std::string contents, const ScanColumn& column) {
    const SegmentReader segment = Open(std::move(contents));
    StripeCursor cursor(schema_, {.columns = {column}});
    std::string text;
    for (size_t stripe = 0; stripe < segment.stripes().size(); ++stripe) {
      cursor.Begin(segment, stripe, RowRange(0, segment.stripes()[stripe].row_count), 0);
      while (cursor.Next()) {
        const Column& values = cursor.Read(0);
        for (size_t row = 0; row < values.size(); ++row) {
          if (!values.IsNull(row)) text += test::Show(values, row) + ' ';
        }
      }
    }
    return text;
  }

  static ScanColumn Text(Path path) {
    return {.column_id = 1, .path = std::move(path), .type = test::kString};
  }

  void ExpectRefused(const std::string& contents) {
    EXPECT_THAT([&] { Read(contents, Text({})); },
                FailsWith(ErrorCode::kCorruption, "the.segment"));
  }

  SegmentSchema schema_{
      .columns = {{.id = 2, .type = test::kInt}, {.id = 1, .type = test::kVariant}},
      .key_count = 1};
  size_t bytes_read_ = 0;
};

TEST_F(SegmentTest, StripesComeBackInTheOrderOfTheirNumbers) {
  EXPECT_EQ(Read(Write(5, 1, 1), {.column_id = 2, .type = test::kInt}), "0 1 2 3 4 ");
}

TEST_F(SegmentTest, OpeningReadsTheFooterAndOnePathReadsLittleMore) {
  const std::string contents = Write(4000, 50, 2000);
  ASSERT_GT(contents.size(), 400 * kBlockBytes);
  EXPECT_EQ(Open(contents).row_count(), 4000);
  EXPECT_LE(bytes_read_, 2 * kBlockBytes);
  for (const std::string key : {"p1234", "own77", "absent"}) {
    bytes_read_ = 0;
    EXPECT_EQ(Read(contents, Text({key})).empty(), key == "absent");
    EXPECT_LE(bytes_read_, 24 * kBlockBytes) << key;
  }
}

TEST_F(SegmentTest, AStripeReadBackListsEachPathOfItsMapOnce) {
  schema_.columns[1].variant.materialization_min_rows = 1000;
  const RowBlock block = ReadRows(Open(Write(300, 5, 20)), schema_, 0, RowRange(0, 150));
  EXPECT_EQ(block.documents(1).paths.size(), 20 + block.row_count);
}

TEST_F(SegmentTest, AFlippedBitGivesAnErrorOrTheRightAnswer) {
  const std::string contents = Write(300, 5, 20);
  for (const ScanColumn& column :
       {Text({}), Text({"p3"}), Text({"own9"}), ScanColumn{.column_id = 2, .type = test::kInt}}) {
    const std::string right = Read(contents, column);
    size_t refused = 0;
    for (size_t offset = 0; offset < contents.size();
         offset += offset + 300 < contents.size() ? 89 : 1) {
      std::string damaged = contents;
      damaged[offset] = static_cast<char>(damaged[offset] ^ (1 << (offset % 8)));
      try {
        ASSERT_TRUE(Read(damaged, column) == right) << offset;
      } catch (const Error& error) {
        ASSERT_EQ(error.code(), ErrorCode::kCorruption) << offset;
        ASSERT_THAT(error.what(), testing::HasSubstr("the.segment")) << offset;
        ++refused;
      }
    }
    EXPECT_GT(refused, 300);
  }
}

TEST_F(SegmentTest, ACutOrExtendedFileIsRefused) {
  const std::string contents = Write(300, 5, 20);
  for (size_t block = 0; block < contents.size(); block += kBlockBytes) {
    for (const size_t more : {0, 1, 8, 9, 80, 4095}) {
      if (block + more < contents.size()) ExpectRefused(contents.substr(0, block + more));
    }
  }
  ExpectRefused(contents.substr(0, contents.size() - 1));
  ExpectRefused(contents + '\0');
}

TEST_F(SegmentTest, AnotherSegmentsFileOrAMovedBlockIsRefused) {
  ExpectRefused(Write(300, 5, 20, kId + 1));
  std::string contents = Write(300, 5, 20);
  std::swap_ranges(contents.data(), &contents[kBlockBytes], &contents[kBlockBytes]);
  ExpectRefused(contents);
}

TEST_F(SegmentTest, ANewerFormatIsRefused) {
  const Footer footer{.version = kSegmentFormatVersion + 1};
  StringFile file;
  BlockWriter blocks(file, kId);
  blocks.Append({reinterpret_cast<const char*>(&footer), sizeof(footer)});
  blocks.Close();
  EXPECT_THAT([&] { Open(file.contents); }, FailsWith(ErrorCode::kUnsupportedFormat, "Upgrade"));
}

}  // namespace
}  // namespace thetis
