#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <numeric>
#include <random>
#include <unordered_map>

#include "base/hash.h"
#include "base/testing.h"
#include "segment/sort_key.h"
#include "segment/stored_column.h"
#include "segment/testing.h"
#include "table/segment_cache.h"
#include "table/table_scan.h"
#include "table/table_writer.h"
#include "types/testing.h"
#include "variant/json_parser.h"
#include "variant/testing.h"
#include "variant/variant_cast.h"

namespace thetis {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

const std::array kTypes = {test::kBoolean,       test::kTinyInt,        test::kSmallInt,
                           test::kInt,           test::kBigInt,         test::kLargeInt,
                           test::kFloat,         test::kDouble,         test::Decimal(4, 1),
                           test::Decimal(18, 2), test::Decimal(38, 20), test::kDate,
                           test::DateTime(6),    test::Varchar(100),    test::kString};
const std::array kCommonCasts = {test::kBigInt, test::kDouble, test::kString, test::kVariant};
// Makes stripes of about 50 KB.
constexpr size_t kLittleMemory = size_t{2} << 20;

std::string Quoted(std::string_view text) {
  std::string json;
  AppendJsonString(text, json);
  return json;
}

std::string TextAt(const Column& column, size_t row) {
  if (column.IsNull(row)) return "NULL";
  return "=" + (column.type().is_variant() ? test::ToJson(column.GetString(row))
                                           : test::Show(column, row));
}

// Makes values of every kind, in documents whose paths range from dense to unique.
class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}

  size_t Below(size_t limit) { return random_() % limit; }
  bool OneIn(size_t count) { return Below(count) == 0; }
  template <typename Range>
  auto Pick(const Range& choices) {
    return std::data(choices)[Below(std::size(choices))];
  }
  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }

  std::string Scalar() {
    switch (Below(8)) {
      case 0:
        return Pick({"null", "true", "false", "{}", "[]", "[1,{\"a\":null}]", "\"\"", "\"NaN\""});
      case 1:
        return Pick({"-0.0", "1e400", "1.5e-7", "9223372036854775807", "-9223372036854775809",
                     "0.12345678901234567890123456789012345678901", "\"12\"", "\"-inf\""});
      case 2:
        return fmt::format("{}.{}", static_cast<int>(Below(200)) - 100, Below(1000));
      case 3:
        return fmt::format("\"2024-01-{:02}\"", 1 + Below(28));
      case 4:
        return Quoted(std::string(Pick({0, 12, 80}), 'x') + std::to_string(Below(100)));
      case 5:
        return std::to_string(static_cast<int64_t>(random_()) >> Below(64));
      default:
        return std::to_string(Below(10));
    }
  }

  // Members that follow `serial` make zone maps selective.
  std::string Document(size_t serial, size_t members) {
    if (members > 0 && OneIn(20)) return Scalar();
    std::string json = fmt::format(R"({{"n":{},"s":"{:040}")", serial, serial);
    if (OneIn(2)) json += fmt::format(R"(,"half":-{}.5)", serial);
    if (OneIn(9)) json += fmt::format(R"(,"few":{})", OneIn(9) ? "null" : std::to_string(serial));
    for (size_t count = Below(members + 1); count > 0; --count) json += "," + Member(3);
    return json + "}";
  }

  // Often, but not always, a path that documents have.
  Path AnyPath() {
    if (OneIn(3)) return {Pick({"n", "s", "half", "few"})};
    Path path(Pick({0, 1, 1, 1, 2, 2, 3, 4}));
    for (std::string& key : path) key = Key();
    return path;
  }

  VariantLayout Layout() {
    VariantLayout layout{.doc_mode = !OneIn(3),
                         .hash_shard_count = Pick({1U, 3U, 64U}),
                         .materialization_min_rows = Pick({0U, 128U, 500U, 1'000'000U}),
                         .max_subcolumns_count = Pick({0U, 0U, 1U, 10U})};
    if (OneIn(2)) layout.fields.push_back({.pattern = Pick({"a*", "*1"}), .type = Pick(kTypes)});
    return layout;
  }

 private:
  std::string Key() {
    // Under the long keys, objects lie on both sides of kMaxShreddedObjectPathBytes.
    static const std::vector<std::string> kKeys = {"",
                                                   "a.b",
                                                   "ab",
                                                   "é",
                                                   std::string(1, '\0'),
                                                   "\1",
                                                   std::string(253, 'k'),
                                                   std::string(255, 'k'),
                                                   std::string(256, 'k')};
    if (OneIn(2)) return Pick({"a", "b"});
    return OneIn(3) ? fmt::format("r{}", Below(OneIn(2) ? 100 : 100'000)) : Pick(kKeys);
  }

  std::string Member(int depth) {
    const std::string key = Quoted(Key());
    if (depth == 0 || OneIn(2)) return key + ":" + Scalar();
    std::string members = Member(depth - 1);
    while (OneIn(2)) members += "," + Member(depth - 1);
    return key + ":{" + members + "}";
  }

  std::mt19937_64 random_;
};

// The rows of a scan that a caller's filter would keep, each with how often it came.
class RowCounts {
 public:
  explicit RowCounts(const ScanRequest& request) : request_(request) {}

  void Add(std::span<const Column* const> columns, size_t row, int times) {
    std::string text;
    bool wanted = true;
    bool all_null = true;
    for (size_t i = 0; i < columns.size(); ++i) {
      const ValueRange& range = request_.columns[i].range;
      const bool is_null = columns[i]->IsNull(row);
      if (is_null
              ? !range.admits_null
              : (range.min || range.max) && !test::Admits(range, test::ValueAt(*columns[i], row))) {
        wanted = false;
        break;
      }
      all_null = all_null && is_null;
      text += TextAt(*columns[i], row) + '\t';
    }
    if (wanted && !(all_null && request_.may_skip_null_rows)) counts_[text] += times;
  }

  std::string FirstImbalance() const {
    for (const auto& [row, count] : counts_) {
      if (count != 0) return fmt::format("{:+} of the row {}", count, row);
    }
    return "";
  }

 private:
  const ScanRequest& request_;
  std::unordered_map<std::string, int> counts_;
};

std::string Describe(const ScanRequest& request) {
  std::string text = request.may_skip_null_rows ? "skipping NULL rows" : "all rows";
  for (const ScanColumn& column : request.columns) {
    text += fmt::format("\n  column {} {} as {}, null {}, min {}, max {}", column.column_id,
                        column.path, column.type.ToString(), column.range.admits_null,
                        column.range.min.has_value(), column.range.max.has_value());
  }
  return text;
}

// A table beside a plain copy of its rows. Its last column numbers them.
class ModelTable {
 public:
  ModelTable(uint64_t seed, size_t memory_bytes)
      : random(seed), options_{.data_dir = directory_.path(), .memory_limit_bytes = memory_bytes} {
    Reopen();
    storage->catalog().CreateDatabase("d");
  }

  void Create(TableSchema schema) {
    schema.columns.push_back({.type = test::kBigInt});
    for (size_t i = 0; i < schema.columns.size(); ++i) {
      schema.columns[i].id = IdOf(i);
      schema.columns[i].name = fmt::format("c{}", i);
      model_.emplace_back(schema.columns[i].type);
    }
    storage->catalog().CreateTable("d", "t", std::move(schema));
  }

  void Reopen() {
    storage.reset();
    storage.emplace(options_);
  }

  TablePtr table() { return storage->catalog().snapshot()->GetTable("d", "t"); }
  void Compact() { storage->Compact(table()->id); }

  std::vector<SegmentPtr> segments() {
    std::vector<SegmentPtr> all;
    ForEachSegment(*table(), [&](const SegmentPtr& one) { all.push_back(one); });
    return all;
  }

  std::filesystem::path FileOf(const SegmentPtr& segment) const {
    return directory_.path() / "segments" / SegmentFileName(segment->id);
  }

  // Gives `writer` new rows, and adds them to the model too if they are to be committed.
  void Fill(TableWriter& writer, size_t rows, bool will_commit) {
    while (rows > 0) {
      const size_t count = std::min(rows, 1 + random.Below(200));
      std::vector<Column> batch;
      batch.reserve(model_.size());
      size_t bytes = 0;
      for (size_t i = 0; i < model_.size(); ++i) {
        batch.push_back(MakeValues(i, count));
        bytes += batch[i].memory_bytes();
        if (will_commit) model_[i].Append(batch[i]);
      }
      if (random.OneIn(2)) {
        writer.Append(batch);
      } else {
        writer.Submit(bytes, [batch = std::move(batch)](RowBuffer& buffer) {
          // Rows that are taken back leave no trace.
          const size_t before = buffer.row_count();
          buffer.Append(batch);
          buffer.Truncate(before);
          buffer.Append(batch);
        });
      }
      rows -= count;
    }
  }

  void Write(size_t rows) {
    const auto transaction = storage->catalog().Begin("d", "");
    TableWriter writer(*storage, table());
    Fill(writer, rows, true);
    EXPECT_EQ(writer.Finish(), rows);
    writer.Commit(*transaction);
  }

  void CheckEverything() {
    ScanRequest request;
    for (size_t i = 0; i < model_.size(); ++i) request.columns.push_back(Whole(i));
    Check(request, false);
    for (const SegmentPtr& segment : segments()) CheckSorted(segment);
  }

  void CheckRandomScans(size_t count) {
    // A background merge would change the row ids.
    const TablePtr version = table();
    const Column row_ids = ReadRowIds(version);
    for (; count > 0 && !testing::Test::HasFailure(); --count) {
      ScanRequest request{.may_skip_null_rows = random.OneIn(3)};
      std::vector<Column> expected;
      for (size_t i = random.Pick({1, 1, 2, 3}); i > 0; --i) {
        ScanColumn& column = request.columns.emplace_back(AnyColumn(request.columns.size()));
        expected.push_back(column.column_id == kRowIdColumn ? Copy(row_ids) : Evaluate(column));
        if (random.OneIn(2)) column.range = AnyRange(expected.back());
      }
      Compare(version, request, expected, random.OneIn(3));
    }
  }

  ScanColumn Whole(size_t index) const {
    return {.column_id = IdOf(index), .type = model_[index].type()};
  }

  void Check(const ScanRequest& request, bool narrow) {
    std::vector<Column> expected;
    expected.reserve(request.columns.size());
    for (const ScanColumn& column : request.columns) expected.push_back(Evaluate(column));
    Compare(table(), request, expected, narrow);
  }

  Generator random;
  // The most members of a document beside the regular ones.
  size_t members = 5;
  // Whether the first column rises from row to row, as a time does.
  bool ascending = false;

 private:
  // Ids fall, so that none can be confused with its index.
  static uint32_t IdOf(size_t index) { return 100 - index; }

  static Column Copy(const Column& column) {
    Column copy(column.type());
    copy.Append(column);
    return copy;
  }

  Column MakeValues(size_t index, size_t count) {
    Column values = test::MakeColumn(model_[index].type(), count);
    const size_t null_share = members == 0 ? 0 : random.Pick({0, 0, 1, 9, 10});
    for (size_t row = 0; row < count; ++row) {
      const size_t serial = model_[index].size() + row;
      if (index + 1 == model_.size() || (ascending && index == 0)) {
        CastLeaf({.tag = kIntegerTag, .word = static_cast<int64_t>(serial)}, values, row);
      } else if (random.Below(10) < null_share) {
        values.SetNull(row);
      } else if (values.type().is_variant()) {
        values.SetString(row, parser_.Parse(random.Document(serial, members)));
      } else {
        CastLeaf(VariantView(parser_.Parse(random.Scalar())).ToLeaf(scratch_), values, row);
      }
    }
    return values;
  }

  // Favours the column at `place`, so that requests often start with the key.
  ScanColumn AnyColumn(size_t place) {
    if (random.OneIn(10)) return {.column_id = kRowIdColumn, .type = test::kBigInt};
    size_t index = random.OneIn(2) ? place % model_.size() : random.Below(model_.size());
    if (random.OneIn(2)) index = model_.size() - 2;
    ScanColumn column = Whole(index);
    if (!column.type.is_variant()) return column;
    if (random.OneIn(12)) {
      return {.column_id = column.column_id, .type = test::kBoolean, .presence_only = true};
    }
    column.path = random.AnyPath();
    column.type = random.OneIn(3) ? random.Pick(kTypes) : random.Pick(kCommonCasts);
    return column;
  }

  ValueRange AnyRange(const Column& values) {
    ValueRange range{.admits_null = random.OneIn(5)};
    if (values.type().is_variant() || values.size() == 0) return range;
    const auto any = [&] {
      test::Value value;
      for (int i = 0; i < 20 && !value; ++i) {
        value = test::ValueAt(values, random.Below(values.size()));
      }
      return value;
    };
    if (!random.OneIn(3)) range.min = any();
    if (!random.OneIn(3)) range.max = random.OneIn(2) ? range.min : any();
    return range;
  }

  Column Evaluate(const ScanColumn& column) {
    const Column& stored = model_[IdOf(column.column_id)];
    if (!stored.type().is_variant()) return Copy(stored);
    Column out = test::MakeColumn(column.type, stored.size());
    for (size_t row = 0; row < stored.size(); ++row) {
      std::optional<VariantView> value;
      if (!stored.IsNull(row)) value = VariantView(stored.GetString(row)).Seek(column.path);
      if (!value || (!column.path.empty() && value->kind() == VariantView::Kind::kNull)) {
        out.SetNull(row);
      } else if (column.presence_only) {
        out.values<int8_t>()[row] = 1;
      } else {
        CastLeaf(value->ToLeaf(scratch_), out, row);
      }
    }
    return out;
  }

  // The id of each row of the model.
  Column ReadRowIds(const TablePtr& version) {
    Column ids = test::MakeColumn(test::kBigInt, model_[0].size());
    TableScan scan(
        *storage, version,
        {.columns = {Whole(model_.size() - 1), {.column_id = kRowIdColumn, .type = test::kBigInt}}},
        version->AllTablets());
    int64_t last = -1;
    for (ScanCursor cursor(scan); cursor.Next();) {
      const std::span<const int64_t> serials = cursor.Read(0).values<int64_t>();
      const std::span<const int64_t> read = cursor.Read(1).values<int64_t>();
      for (size_t row = 0; row < serials.size(); ++row) {
        EXPECT_LT(std::exchange(last, read[row]), read[row]);
        ids.values<int64_t>()[serials[row]] = read[row];
      }
    }
    return ids;
  }

  // With `narrow`, drops rows by their first value before it reads the other columns.
  void Compare(const TablePtr& version, const ScanRequest& request,
               const std::vector<Column>& expected, bool narrow) {
    const size_t kept_share = narrow ? random.Pick({2, 50}) : 1;
    const auto is_kept = [&](const Column& first, size_t row) {
      return !narrow || Hash(TextAt(first, row)) % kept_share == 0;
    };
    RowCounts counts(request);
    std::vector<const Column*> columns;
    columns.reserve(expected.size());
    for (const Column& column : expected) columns.push_back(&column);
    for (size_t row = 0; row < expected[0].size(); ++row) {
      if (is_kept(expected[0], row)) counts.Add(columns, row, -1);
    }

    TableScan scan(*storage, version, request, version->AllTablets());
    EXPECT_GE(scan.UsefulThreads(), 1);
    std::array<ScanCursor, 2> cursors = {ScanCursor(scan), ScanCursor(scan)};
    for (bool more = true; std::exchange(more, false);) {
      for (ScanCursor& cursor : cursors) {
        if (!cursor.Next()) continue;
        more = true;
        std::vector<uint32_t> kept;
        const Column& first = cursor.Read(0);
        for (uint32_t row = 0; row < cursor.size(); ++row) {
          if (is_kept(first, row)) kept.push_back(row);
        }
        cursor.Keep(kept);
        for (size_t i = 0; i < columns.size(); ++i) {
          columns[i] = &cursor.Read(i);
          ASSERT_EQ(columns[i]->size(), kept.size()) << Describe(request);
        }
        for (size_t row = 0; row < kept.size(); ++row) counts.Add(columns, row, 1);
      }
    }
    EXPECT_EQ(counts.FirstImbalance(), "") << Describe(request);
  }

  void CheckSorted(const SegmentPtr& segment) {
    const SegmentSchema schema = SegmentSchemaOf(*table()->schema);
    const auto reader = storage->segments().Open(segment);
    std::string previous;
    for (size_t stripe = 0; stripe < reader->stripes().size(); ++stripe) {
      const RowBlock block =
          ReadRows(*reader, schema, stripe, RowRange(0, reader->stripes()[stripe].row_count));
      const SortKeys keys(block, schema.key_count);
      for (size_t row = 0; row < block.row_count; ++row) {
        ASSERT_LE(previous, keys[row]) << "stripe " << stripe << ", row " << row;
        previous = keys[row];
      }
    }
  }

  TemporaryDirectory directory_;
  StorageOptions options_;
  std::vector<Column> model_;
  JsonParser parser_;
  std::string scratch_;

 public:
  // Last, so that it closes before its directory goes.
  std::optional<Storage> storage;
};

TableSchema KeyAndDocument(const VariantLayout& layout = {}) {
  return {.columns = {{.type = test::kInt}, {.type = test::kVariant, .variant = layout}},
          .key_count = 1};
}

TableSchema AnySchema(Generator& random) {
  TableSchema schema{.key_count = static_cast<uint32_t>(random.Below(4)),
                     .bucket_count = random.Pick({1U, 1U, 3U})};
  for (size_t count = schema.key_count + random.Below(3); count > 0; --count) {
    schema.columns.push_back({.type = random.OneIn(3) ? test::kString : random.Pick(kTypes)});
  }
  if (!schema.columns.empty() && random.OneIn(2)) schema.hash_columns = {0};
  for (size_t count = random.Pick({1, 1, 2}); count > 0; --count) {
    schema.columns.push_back({.type = test::kVariant, .variant = random.Layout()});
  }
  return schema;
}

class RandomTableTest : public testing::TestWithParam<int> {};

TEST_P(RandomTableTest, ScansMatchTheModelThroughCompactionAndReopening) {
  ModelTable model(GetParam(), GetParam() % 3 == 0 ? size_t{1} << 30 : kLittleMemory);
  const TableSchema schema = AnySchema(model.random);
  model.ascending = model.random.OneIn(3) && !schema.columns[0].type.is_variant();
  model.Create(schema);
  for (int round = 0; round < 2; ++round) {
    for (size_t count = 1 + model.random.Below(8); count > 0; --count) {
      model.Write(model.random.Pick({0, 1, 5, 100, 300, 1000}));
    }
    if (round == 0) {
      model.CheckEverything();
      model.CheckRandomScans(20);
    }
    model.Compact();
    model.Reopen();
    for (const auto& tablet : model.table()->partitions[0]->tablets) {
      EXPECT_LE(tablet->segments.size(), 1);
    }
    EXPECT_LE(model.storage->files()->List().size(), model.segments().size());
  }
  model.CheckEverything();
  model.CheckRandomScans(20);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomTableTest, testing::Range(0, 12));

TEST(TableTest, PathsOfManyPagesMatchTheModel) {
  for (const uint64_t min_rows : {0, 1'000'000}) {
    ModelTable model(min_rows, size_t{1} << 30);
    model.ascending = true;
    model.members = 1;
    model.Create(KeyAndDocument({.hash_shard_count = 2, .materialization_min_rows = min_rows}));
    model.Write(12'000);
    model.CheckRandomScans(40);
  }
}

TEST(TableTest, AStripeHoldsEveryRowNumber) {
  ModelTable model(1, size_t{2} << 30);
  model.ascending = true;
  model.members = 0;
  model.Create(KeyAndDocument());
  const auto stripe_sizes = [&] {
    std::vector<size_t> sizes;
    const auto reader = model.storage->segments().Open(model.segments().at(0));
    for (const StripeInfo& stripe : reader->stripes()) sizes.push_back(stripe.row_count);
    return sizes;
  };
  model.Write(kMaxStripeRows);
  ASSERT_THAT(stripe_sizes(), ElementsAre(kMaxStripeRows));
  model.CheckRandomScans(4);
  model.Write(1);
  model.Compact();
  ASSERT_THAT(stripe_sizes(), ElementsAre(kMaxStripeRows, 1));
  model.CheckEverything();
}

TEST(TableTest, AWriteLargerThanMemoryIsMergedInSeveralPasses) {
  ModelTable model(2, kLittleMemory);
  model.Create(KeyAndDocument());
  const auto transaction = model.storage->catalog().Begin("d", "");
  TableWriter writer(*model.storage, model.table());
  model.Fill(writer, 15'000, true);
  writer.Finish();
  // Counted before the commit, after which the background may merge them.
  EXPECT_GT(model.storage->files()->List().size(), 12);
  writer.Commit(*transaction);
  model.Compact();
  EXPECT_THAT(model.segments(), SizeIs(1));
  EXPECT_THAT(model.storage->files()->List(), SizeIs(1));
  model.CheckEverything();
}

TEST(TableTest, PausedWritesDoNotStarveAnother) {
  ModelTable model(7, kLittleMemory);
  model.Create(KeyAndDocument());
  // Together they buffer several times the budget, and none finishes until all have.
  std::vector<std::unique_ptr<TableWriter>> writers;
  for (int i = 0; i < 40; ++i) {
    writers.push_back(std::make_unique<TableWriter>(*model.storage, model.table()));
    model.Fill(*writers.back(), 150, true);
  }
  EXPECT_THAT(model.storage->files()->List(), testing::Not(IsEmpty()));
  for (const auto& writer : writers) {
    EXPECT_EQ(writer->Finish(), 150);
    writer->Commit(*model.storage->catalog().Begin("d", ""));
  }
  model.CheckEverything();
}

TEST(TableTest, AnAbandonedWriteLeavesNothing) {
  ModelTable model(3, kLittleMemory);
  model.Create(KeyAndDocument());
  {
    TableWriter writer(*model.storage, model.table());
    model.Fill(writer, 3000, false);
    writer.Finish();
    EXPECT_THAT(model.storage->files()->List(), testing::Not(IsEmpty()));
  }
  EXPECT_THAT(model.storage->files()->List(), IsEmpty());
  EXPECT_EQ(model.table()->row_count(), 0);
}

TEST(TableTest, ACancelledCompactionChangesNothing) {
  ModelTable model(4, kLittleMemory);
  model.Create(KeyAndDocument());
  for (int i = 0; i < 2; ++i) model.Write(1000);
  const size_t files = model.storage->files()->List().size();
  int asked = 0;
  EXPECT_THAT([&] { model.storage->Compact(model.table()->id, [&] { return ++asked > 2; }); },
              FailsWith(ErrorCode::kCancelled));
  EXPECT_THAT(model.storage->files()->List(), SizeIs(files));
  model.CheckEverything();
}

TEST(TableTest, ACompactionKeepsTheFilesOfAScanThatBeganEarlier) {
  ModelTable model(5, kLittleMemory);
  model.Create(KeyAndDocument());
  for (int i = 0; i < 3; ++i) model.Write(500);
  {
    TableScan scan(*model.storage, model.table(), {.columns = {model.Whole(1)}},
                   model.table()->AllTablets());
    model.Compact();
    EXPECT_GT(model.storage->files()->List().size(), 1);
    size_t rows = 0;
    for (ScanCursor cursor(scan); cursor.Next();) rows += cursor.Read(0).size();
    EXPECT_EQ(rows, 1500);
  }
  model.Reopen();
  EXPECT_THAT(model.storage->files()->List(), SizeIs(1));
}

TEST(TableTest, ADamagedSegmentIsNamedAndNeverMergedAway) {
  ModelTable model(6, size_t{1} << 30);
  model.Create(KeyAndDocument());
  for (int i = 0; i < 2; ++i) model.Write(2000);
  const std::filesystem::path file = model.FileOf(model.segments()[0]);
  const auto names_the_file = FailsWith(ErrorCode::kCorruption, file.filename());
  const auto expect_refusals = [&] {
    model.Reopen();
    EXPECT_THAT([&] { model.CheckEverything(); }, names_the_file);
    EXPECT_THAT([&] { model.Compact(); }, names_the_file);
    EXPECT_THAT(model.segments(), SizeIs(2));
  };
  std::fstream(file).seekp(5000) << "damage";
  expect_refusals();
  std::filesystem::resize_file(file, 8192);
  expect_refusals();
  std::filesystem::remove(file);
  expect_refusals();
}

}  // namespace
}  // namespace thetis
