#include <fmt/format.h>

#include <atomic>
#include <future>
#include <map>
#include <numeric>
#include <optional>
#include <random>
#include <thread>

#include "base/testing.h"
#include "table/compaction_policy.h"
#include "table/row_moves.h"
#include "table/table_lock.h"
#include "table/table_scan.h"
#include "table/table_writer.h"
#include "table/write_set.h"
#include "types/store.h"
#include "types/testing.h"

namespace thetis {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

enum Field : uint8_t { kKey, kSequence, kFirst, kSecond, kSign };

struct Row {
  int64_t key = 0;
  int64_t sequence = 0;
  int64_t first = 0;
  int64_t second = 0;
  bool deletes = false;
};

// A key's first and second value.
using Contents = std::map<int64_t, std::pair<int64_t, int64_t>>;

WriteOptions Only(Field field) {
  WriteOptions options{.update = WriteOptions::Update::kFixedColumns};
  AddToColumnSet(kSequence, options.given_columns);
  AddToColumnSet(field, options.given_columns);
  return options;
}

std::vector<Row> Rows(int64_t begin, int64_t end, int64_t first) {
  std::vector<Row> rows;
  for (int64_t key = begin; key < end; ++key) rows.push_back({.key = key, .first = first});
  return rows;
}

// A table of the fields above, with a text key if asked. Nothing compacts it in the background.
class KeyedTable {
 public:
  struct Shape {
    KeyModel model = KeyModel::kUnique;
    bool has_sequence = false;
    // If not 0, keys are text that starts with so many equal bytes.
    size_t key_prefix_bytes = 0;
    uint32_t buckets = 1;
    size_t memory_bytes = size_t{1} << 30;
  };

  explicit KeyedTable(Shape shape) : shape_(shape) {
    Reopen();
    TableSchema schema{.key_count = 1,
                       .hash_columns = {kKey},
                       .bucket_count = shape.buckets,
                       .properties = {{"disable_auto_compaction", "true"}},
                       .model = shape.model,
                       .next_column_id = kSign + 1};
    for (uint32_t id = kKey; id <= kSign; ++id) {
      schema.columns.push_back({.id = id, .name = fmt::format("c{}", id), .type = test::kInt});
    }
    if (shape.key_prefix_bytes > 0) schema.columns[kKey].type = test::kString;
    schema.columns[kSign].type = test::kTinyInt;
    if (shape.model == KeyModel::kUnique) schema.delete_sign_column = kSign;
    if (shape.has_sequence) schema.sequence_column = kSequence;
    if (shape.model == KeyModel::kAggregate) {
      schema.columns[kFirst].aggregation = Aggregation::kSum;
      schema.columns[kSecond].aggregation = Aggregation::kMax;
    }
    storage->catalog().CreateDatabase("d");
    storage->catalog().CreateTable("d", "t", std::move(schema));
  }

  void Reopen() {
    storage.reset();
    storage.emplace(StorageOptions{directory_.path(), shape_.memory_bytes});
  }

  TablePtr table() { return storage->catalog().snapshot()->GetTable("d", "t"); }
  const std::vector<TabletSegment>& segments() {
    return table()->partitions[0]->tablets[0]->segments;
  }
  void Compact(const std::function<bool()>& during = {}) { storage->Compact(table()->id, during); }

  std::unique_ptr<TableWriter> Prepare(std::span<const Row> rows, WriteOptions options = {},
                                       const TablePtr& version = nullptr,
                                       std::span<const int64_t> deleted_ids = {}) {
    const TablePtr target = version ? version : table();
    auto writer = std::make_unique<TableWriter>(*storage, target, std::move(options));
    writer->Delete(deleted_ids);
    for (size_t first = 0; first < rows.size(); first += kScanBatchRows) {
      std::vector<Column> columns;
      for (const ColumnSchema& column : target->schema->columns) columns.emplace_back(column.type);
      for (const Row& row : rows.subspan(first, std::min(kScanBatchRows, rows.size() - first))) {
        const std::array<int64_t, 5> values = {row.key, row.sequence, row.first, row.second,
                                               row.deletes ? 1 : 0};
        for (size_t i = 0; i < columns.size(); ++i) {
          Set(columns[i], i < values.size() ? values[i] : 0);
        }
      }
      writer->Append(columns);
    }
    writer->Finish();
    return writer;
  }

  void Commit(TableWriter& writer) { writer.Commit(*storage->catalog().Begin("d", "")); }
  void Write(const std::vector<Row>& rows, WriteOptions options = {}) {
    Commit(*Prepare(rows, std::move(options)));
  }

  // Finds the rows of the keys that `matches`, without committing.
  std::unique_ptr<TableWriter> PrepareDelete(const TablePtr& version,
                                             const std::function<bool(int64_t)>& matches) {
    std::vector<int64_t> ids;
    Scan(version, {kKey, kRowIdColumn}, [&](std::span<const int64_t> row) {
      if (matches(row[0])) ids.push_back(row[1]);
    });
    return Prepare({}, {}, version, ids);
  }

  Contents Read(const TablePtr& version = nullptr) {
    Contents contents;
    Scan(version ? version : table(), {kKey, kFirst, kSecond}, [&](std::span<const int64_t> row) {
      EXPECT_TRUE(contents.emplace(row[0], std::pair(row[1], row[2])).second) << "key " << row[0];
    });
    return contents;
  }

  // `fields` are positions among the columns, or kRowIdColumn.
  void Scan(const TablePtr& version, const std::vector<uint32_t>& fields,
            const std::function<void(std::span<const int64_t>)>& visit) {
    ScanRequest request;
    for (const uint32_t field : fields) {
      const bool is_id = field == kRowIdColumn;
      request.columns.push_back(
          {.column_id = is_id ? field : version->schema->columns[field].id,
           .type = is_id ? test::kBigInt : version->schema->columns[field].type});
    }
    TableScan scan(*storage, version, request, version->AllTablets());
    std::vector<int64_t> values(fields.size());
    for (ScanCursor cursor(scan); cursor.Next();) {
      for (size_t row = 0; row < cursor.size(); ++row) {
        for (size_t i = 0; i < fields.size(); ++i) values[i] = Get(cursor.Read(i), row);
        visit(values);
      }
    }
  }

  void Alter(const std::function<void(TableSchema&)>& edit) {
    const TableLock lock(*storage, table()->id);
    TableSchema schema = *lock.table()->schema;
    edit(schema);
    CatalogChange change;
    change.SetSchema(table()->id, schema);
    storage->catalog().Commit(std::move(change));
  }

 private:
  void Set(Column& column, int64_t value) const {
    if (column.type().is_text()) {
      column.SetString(column.AddRow(),
                       std::string(shape_.key_prefix_bytes, 'k') + std::to_string(value));
    } else {
      StoreUnscaled(column, column.AddRow(), value);
    }
  }
  int64_t Get(const Column& column, size_t row) const {
    if (!column.type().is_text()) return static_cast<int64_t>(LoadUnscaled(column, row));
    return std::stoll(std::string(column.GetString(row).substr(shape_.key_prefix_bytes)));
  }

  TemporaryDirectory directory_;
  Shape shape_;

 public:
  // Last, so that it closes before its directory goes.
  std::optional<Storage> storage;
};

// What a KeyedTable should hold.
class Oracle {
 public:
  explicit Oracle(KeyedTable::Shape shape) : shape_(shape) {}

  void Write(const std::vector<Row>& rows, std::optional<Field> only) {
    for (const Row& row : rows) {
      const auto [found, is_new] = rows_.try_emplace(row.key, row);
      Row& stored = found->second;
      if (is_new || (shape_.has_sequence && row.sequence < stored.sequence)) continue;
      const Row before = std::exchange(stored, row);
      if (shape_.model == KeyModel::kAggregate) {
        stored.first += before.first;
        stored.second = std::max(stored.second, before.second);
      } else if (only && !before.deletes) {
        (only == kFirst ? stored.second : stored.first) =
            only == kFirst ? before.second : before.first;
      }
    }
  }

  void Delete(const std::function<bool(int64_t)>& matches) {
    std::erase_if(rows_,
                  [&](const auto& entry) { return !entry.second.deletes && matches(entry.first); });
  }

  Contents contents() const {
    Contents contents;
    for (const auto& [key, row] : rows_) {
      if (!row.deletes) contents.emplace(key, std::pair(row.first, row.second));
    }
    return contents;
  }

 private:
  KeyedTable::Shape shape_;
  std::map<int64_t, Row> rows_;
};

class RandomKeyModelTest : public testing::TestWithParam<int> {};

// Each change is prepared before a compaction, and committed before, during or after it.
TEST_P(RandomKeyModelTest, MatchesTheOracleWhileWritesRaceCompactions) {
  const int seed = GetParam();
  std::mt19937_64 random(seed);
  const auto below = [&](int64_t limit) { return static_cast<int64_t>(random() % limit); };
  const KeyedTable::Shape shape{.model = seed % 3 == 2 ? KeyModel::kAggregate : KeyModel::kUnique,
                                .has_sequence = seed % 3 == 1,
                                .key_prefix_bytes = std::array<size_t, 4>{0, 1, 0, 70}[seed % 4],
                                .buckets = seed % 5 == 0 ? 3U : 1U,
                                .memory_bytes = size_t{seed % 2 == 0 ? 2U : 1024U} << 20};
  KeyedTable table(shape);
  Oracle oracle(shape);
  for (int step = 0; step < 24 && !HasFailure(); ++step) {
    std::unique_ptr<TableWriter> writer;
    if (below(5) == 0) {
      const auto matches = [divisor = 1 + below(9)](int64_t key) { return key % divisor == 0; };
      writer = table.PrepareDelete(table.table(), matches);
      oracle.Delete(matches);
    } else {
      const bool is_unique = shape.model == KeyModel::kUnique;
      std::optional<Field> only;
      if (is_unique && below(2) == 0) only = below(2) == 0 ? kFirst : kSecond;
      const int64_t keys = below(3) == 0 ? 20 : 8000;
      std::vector<Row> rows(std::array{1, 30, 500, 9000}[below(4)]);
      for (Row& row : rows) {
        row = {below(keys), step + below(5), below(100), below(100), is_unique && below(8) == 0};
      }
      writer = table.Prepare(rows, only ? Only(*only) : WriteOptions());
      oracle.Write(rows, only);
    }
    const auto commit = [&] {
      if (writer) table.Commit(*std::exchange(writer, nullptr));
    };
    if (below(3) > 0) {
      table.Compact([&, countdown = below(6)]() mutable {
        if (countdown-- == 0) commit();
        return false;
      });
    }
    commit();
    if (below(8) == 0) table.Reopen();
    ASSERT_EQ(table.Read(), oracle.contents()) << "step " << step;
    EXPECT_EQ(table.table()->row_count(), oracle.contents().size());
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomKeyModelTest, testing::Range(0, 12));

class RaceTest : public testing::Test {
 protected:
  RaceTest() {
    table_.Write(Rows(0, 4, 1));
    table_.Write(Rows(3, 6, 2));
  }

  // Runs `action` after a merge has chosen its inputs, and before its commit.
  void DuringCompaction(const std::function<void()>& action) {
    int asked = 0;
    table_.Compact([&] {
      if (++asked == 2) action();
      return false;
    });
    ASSERT_GE(asked, 2);
  }

  std::vector<int64_t> Firsts() {
    std::vector<int64_t> values;
    for (const auto& [key, row] : table_.Read()) values.push_back(row.first);
    return values;
  }

  KeyedTable table_{{}};
};

TEST_F(RaceTest, ACompactionCarriesTheDeletesOfALoadThatCommitsFirst) {
  DuringCompaction([&] { table_.Write(Rows(2, 5, 9)); });
  EXPECT_EQ(table_.segments().at(0).deleted.size(), 3);
  EXPECT_THAT(Firsts(), ElementsAre(1, 1, 9, 9, 9, 2));
}

TEST_F(RaceTest, ALoadFindsItsKeysInACompactionThatCommitsFirst) {
  const auto load = table_.Prepare(Rows(2, 5, 9));
  table_.Compact();
  table_.Commit(*load);
  EXPECT_THAT(Firsts(), ElementsAre(1, 1, 9, 9, 9, 2));
}

TEST_F(RaceTest, ACompactionOfRowsThatAllWentMeanwhileLeavesNothing) {
  DuringCompaction([&] { table_.Write(Rows(0, 6, 9)); });
  EXPECT_EQ(table_.segments().size(), 1);
  EXPECT_THAT(Firsts(), ElementsAre(9, 9, 9, 9, 9, 9));
}

TEST_F(RaceTest, ADeleteFollowsItsRowsThroughSeveralCompactions) {
  const auto deletion =
      table_.PrepareDelete(table_.table(), [](int64_t key) { return key % 2 == 1; });
  for (const int64_t key : {-1, -2}) {
    table_.Write(Rows(key, key + 1, 7));
    table_.Compact();
  }
  table_.Commit(*deletion);
  EXPECT_THAT(Firsts(), ElementsAre(7, 7, 1, 1, 2));
}

TEST_F(RaceTest, ADeleteOfARowThatWasReplacedConflictsAndChangesNothing) {
  for (const bool compacts : {false, true}) {
    const auto deletion = table_.PrepareDelete(table_.table(), [](int64_t key) { return key < 2; });
    table_.Write(Rows(1, 2, 5));
    if (compacts) table_.Compact();
    EXPECT_THAT([&] { table_.Commit(*deletion); }, FailsWith(ErrorCode::kConflict));
    EXPECT_THAT(Firsts(), ElementsAre(1, 5, 1, 2, 2, 2));
  }
}

TEST_F(RaceTest, AWriteSetSeesItselfAndCommitsOverOtherKeys) {
  WriteSet writes(*table_.storage);
  const auto own = [&] { return writes.Read()->GetTable("d", "t"); };
  writes.Add(table_.Prepare(Rows(5, 8, 8))->Release());
  writes.Add(
      table_.PrepareDelete(own(), [](int64_t key) { return key == 0 || key == 6; })->Release());
  EXPECT_EQ(table_.Read(own()).size(), 6);
  table_.Write(Rows(1, 2, 5));
  table_.Compact();
  EXPECT_THAT(Firsts(), ElementsAre(1, 5, 1, 2, 2, 2));
  writes.Commit(*table_.storage->catalog().Begin("d", ""));
  table_.Reopen();
  EXPECT_THAT(Firsts(), ElementsAre(5, 1, 2, 2, 8, 8));
}

TEST_F(RaceTest, AWriteSetConflictsOverAKeyOnlyIfItHasRead) {
  for (const bool reads : {true, false}) {
    const int64_t key = reads ? 10 : 11;
    WriteSet writes(*table_.storage);
    writes.Add(table_.Prepare(Rows(key, key + 1, 8))->Release());
    if (reads) writes.Read();
    table_.Write(Rows(key, key + 1, 5));
    const auto commit = [&] { writes.Commit(*table_.storage->catalog().Begin("d", "")); };
    if (reads) {
      EXPECT_THAT(commit, FailsWith(ErrorCode::kConflict));
    } else {
      commit();
    }
    EXPECT_EQ(table_.Read().at(key).first, reads ? 5 : 8);
  }
}

// Each write is first asked whether to stop once it is waiting: the first as its batch's leader.
TEST_F(RaceTest, WritesThatWaitForTheLockCanBeStoppedOneByOne) {
  std::array<std::atomic<bool>, 3> is_waiting{};
  std::array<std::atomic<bool>, 3> must_stop{};
  std::vector<std::future<void>> commits;
  {
    const TableLock lock(*table_.storage, table_.table()->id);
    for (int64_t key = 0; key < 3; ++key) {
      commits.push_back(std::async(std::launch::async, [&, key] {
        table_.Prepare(Rows(key, key + 1, 9))
            ->Commit(*table_.storage->catalog().Begin("d", ""), [&] {
              is_waiting[key] = true;
              is_waiting[key].notify_one();
              return must_stop[key].load();
            });
      }));
      is_waiting[key].wait(false);
    }
    for (const size_t key : {1, 0}) {
      must_stop[key] = true;
      EXPECT_THAT([&] { commits[key].get(); }, FailsWith(ErrorCode::kCancelled));
    }
  }
  commits[2].get();
  EXPECT_THAT(Firsts(), ElementsAre(1, 1, 9, 2, 2, 2));
}

TEST(KeyModelTest, APartialUpdateKeepsWhatItsSchemaDidNotHave) {
  for (const int64_t count : {2, 20'000}) {
    KeyedTable table({});
    table.Write(Rows(0, count, 1));
    const auto late = table.Prepare(Rows(0, count, 3), Only(kFirst));
    table.Alter([](TableSchema& schema) {
      for (ColumnSchema& column : std::span(schema.columns).first(kSign)) {
        column.history.formers.push_back(
            {std::exchange(column.id, schema.next_column_id++), column.type});
        column.type = test::kBigInt;
      }
      schema.columns.push_back(
          {.id = schema.next_column_id++, .type = test::kInt, .history = {.backfill_text = "42"}});
    });
    table.Write({{.key = 1, .second = int64_t{1} << 40}});
    table.Commit(*late);
    for (int round = 0; round < 2; ++round, table.Compact()) {
      std::map<int64_t, std::vector<int64_t>> rows;
      table.Scan(
          table.table(), {kKey, kFirst, kSecond, kSign + 1},
          [&](std::span<const int64_t> row) { rows[row[0]].assign(row.begin() + 1, row.end()); });
      EXPECT_EQ(rows.size(), count);
      EXPECT_THAT(rows[0], ElementsAre(3, 0, 42));
      EXPECT_THAT(rows[1], ElementsAre(3, int64_t{1} << 40, 0));
    }
  }
}

TEST(KeyModelTest, SmallWritesShareCommitsMakeNoFileAndFailAlone) {
  constexpr int64_t kThreads = 8;
  constexpr int64_t kWritesEach = 100;
  KeyedTable table({.model = KeyModel::kAggregate});
  table.Write({{.key = -1, .first = INT32_MAX}});
  std::atomic<size_t> worst_score = 0;
  {
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (int64_t thread = 0; thread < kThreads; ++thread) {
      threads.emplace_back([&, thread] {
        for (int64_t i = 0; i < kWritesEach; ++i) {
          table.Write({{.key = 0, .first = 1}, {.key = 1 + (thread * kWritesEach) + i}});
          if (i % 10 == 0) {
            EXPECT_THAT([&] { table.Write(Rows(-1, 1, 1)); },
                        FailsWith(ErrorCode::kOutOfRange, "c0 = -1"));
          }
          worst_score = std::max(worst_score.load(),
                                 CompactionScore(*table.table()->partitions[0]->tablets[0]));
        }
      });
    }
  }
  const Contents contents = table.Read();
  EXPECT_EQ(contents.size(), 2 + (kThreads * kWritesEach));
  EXPECT_THAT(contents.at(0), Pair(kThreads * kWritesEach, 0));
  EXPECT_LE(worst_score, (kThreads + 1) * kMinScoreForWriters);
  EXPECT_THAT(table.storage->files()->List(), IsEmpty());
}

TEST(RowMapTest, MapsRowsAcrossWindows) {
  std::mt19937_64 random(1);
  RowBitmap::Builder left_out;
  RowBitmap::Builder places;
  RowBitmap::Builder asked;
  std::vector<uint32_t> expected;
  uint32_t place = 0;
  for (uint32_t row = 0; row < 400'000; ++row) {
    if (random() % 3 == 0 || (row > 60'000 && row < 140'000)) {
      left_out.Add(row);
      continue;
    }
    place += random() % 20'000 == 0 ? 200'000 : 1 + (random() % 3);
    places.Add(place);
    if (random() % 50 != 0 || (row > 190'000 && row < 330'000)) continue;
    asked.Add(row);
    expected.push_back(place);
  }
  const RowMap map{.left_out = left_out.Finish(), .places = places.Finish()};
  const RowBitmap mapped = RowBitmap::Parse(map.Map(asked.Finish()).Serialize());
  EXPECT_EQ(mapped.RowsIn(0, uint64_t{1} << 32), expected);
}

}  // namespace
}  // namespace thetis
