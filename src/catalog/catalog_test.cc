#include "catalog/catalog.h"

#include <array>
#include <latch>
#include <optional>
#include <set>
#include <thread>

#include "base/testing.h"
#include "catalog/commit_log.h"
#include "catalog/recycle_bin.h"
#include "catalog/recycle_bin_upkeep.h"
#include "catalog/segment_files.h"

namespace thetis {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

struct LogProbe {
  std::function<void()> before_append = [] {};
  std::function<void()> after_append = [] {};
  size_t appends = 0;
  size_t records_after_checkpoint = 0;
};

class ProbedLog final : public CommitLog {
 public:
  ProbedLog(std::unique_ptr<CommitLog> log, LogProbe& probe)
      : log_(std::move(log)), probe_(probe) {}

  uint64_t Replay(const RecordSink& restore, const RecordSink& apply) override {
    probe_.records_after_checkpoint = 0;
    return log_->Replay(restore, [&](std::string_view record) {
      ++probe_.records_after_checkpoint;
      apply(record);
    });
  }
  void Append(uint64_t first, std::span<const std::string_view> records) override {
    probe_.before_append();
    log_->Append(first, records);
    ++probe_.appends;
    probe_.after_append();
  }
  void Checkpoint(uint64_t last, const std::function<void(const RecordSink&)>& write) override {
    log_->Checkpoint(last, write);
  }

 private:
  std::unique_ptr<CommitLog> log_;
  LogProbe& probe_;
};

// The parameter is the checkpoint interval: every test runs with and without checkpoints.
class CatalogTest : public testing::TestWithParam<uint64_t> {
 protected:
  CatalogTest() {
    Restart();
    catalog_->CreateDatabase("d");
    catalog_->CreateTable("d", "t", {.columns = {{.name = "id"}}, .bucket_count = 2});
  }

  void Restart() {
    catalog_.reset();
    catalog_.emplace(
        std::make_unique<ProbedLog>(OpenSqliteLog(directory_.path() / "log" / "log"), probe_),
        files_,
        CatalogOptions{.min_checkpoint_interval_bytes = GetParam(), .clock = [&] { return now_; }});
  }

  TablePtr table() const { return catalog_->snapshot()->GetTable("d", "t"); }
  const TabletSegment& first() const { return table()->partitions[0]->tablets[0]->segments.at(0); }

  std::vector<uint64_t> SegmentIds() const {
    std::vector<uint64_t> ids;
    ForEachSegment(*table(), [&](const SegmentPtr& segment) { ids.push_back(segment->id); });
    return ids;
  }

  Segment NewFile() {
    const Segment segment{.id = catalog_->NewId(), .row_count = 1};
    files_->Create(SegmentFileName(segment.id))->Close();
    return segment;
  }

  TabletSegment Pending(const Segment& segment) {
    const SegmentPtr shared = ShareSegment(segment);
    DeleteWhenUnused(shared, files_);
    return {.segment = shared};
  }

  // The change that `edit` makes to the segments of the first tablet of `version`.
  static CatalogChange Edit(const Table& version, const auto& edit) {
    Partition after = *version.partitions[0];
    Tablet tablet = *after.tablets[0];
    edit(tablet.segments);
    after.tablets[0] = std::make_shared<Tablet>(std::move(tablet));
    CatalogChange change;
    change.EditPartition(version.id, *version.partitions[0], after);
    return change;
  }

  uint64_t Load(const Segment& segment, const std::string& label = "") {
    const auto transaction = catalog_->Begin("d", label);
    CatalogChange change = Edit(*table(), [&](auto& all) { all.push_back(Pending(segment)); });
    catalog_->Commit(std::move(change), std::array<const Transaction*, 1>{transaction.get()});
    return segment.id;
  }

  void Recover(uint64_t table_id) {
    CatalogChange change;
    change.Recover(table_id, "t");
    catalog_->Commit(std::move(change));
  }

  // Puts `merged` in the place of the first `count` segments.
  CatalogChange Merge(const Table& version, size_t count, const Segment& merged) {
    return Edit(version, [&](auto& all) {
      all.erase(all.begin() + 1, all.begin() + count);
      all.front() = Pending(merged);
    });
  }

  TemporaryDirectory directory_;
  std::shared_ptr<FileStore> files_ = OpenLocalFileStore(directory_.path() / "segments");
  std::chrono::system_clock::time_point now_ = std::chrono::system_clock::now();
  LogProbe probe_;
  std::optional<Catalog> catalog_;
};

INSTANTIATE_TEST_SUITE_P(Interval, CatalogTest, testing::Values(0, UINT64_MAX));

TEST_P(CatalogTest, KeepsEveryFieldOfASchema) {
  const Type decimal{.id = TypeId::kDecimal, .precision = 10, .scale = 2};
  const Type varchar{.id = TypeId::kVarchar, .length = 7};
  const Type nested{.id = TypeId::kStruct,
                    .fields = std::make_shared<std::vector<TypeField>>(1, TypeField{"f", decimal})};
  catalog_->CreateTable(
      "d", "wide",
      {.columns = {{.id = 4,
                    .name = "K",
                    .type = varchar,
                    .nullable = false,
                    .default_text = "",
                    .comment = "\xff"},
                   {.id = 5,
                    .name = "at",
                    .type = nested,
                    .default_is_now = true,
                    .aggregation = Aggregation::kMax,
                    .is_hidden = true,
                    .updates_to_now = true,
                    .auto_increment_start = 0,
                    .generated_sql = "K + 1",
                    .history = {.formers = {{.id = 2, .type = decimal}}, .backfill_text = ""}},
                   {.id = 6,
                    .name = "v",
                    .type = {.id = TypeId::kVariant},
                    .variant = {.fields = {{.pattern = "p*",
                                            .is_glob = false,
                                            .type = decimal,
                                            .comment = "f"}},
                                .doc_mode = false,
                                .hash_shard_count = 3,
                                .materialization_min_rows = 0,
                                .max_subcolumns_count = 9}}},
       .key_count = 1,
       .hash_columns = {1, 0},
       .bucket_count = 3,
       .comment = "c",
       .properties = {{"a", "b"}},
       .auto_buckets = true,
       .model = KeyModel::kUnique,
       .sequence_column = 0,
       .delete_sign_column = 1,
       .partitioning =
           {.kind = Partitioning::Kind::kList, .columns = {0}, .is_auto = true, .auto_unit = "day"},
       .next_column_id = 7});
  Restart();

  const TablePtr wide = catalog_->snapshot()->GetTable("d", "wide");
  EXPECT_EQ(wide->schema->FindColumn("k"), 0U);
  using testing::_;
  using testing::FieldsAre;
  constexpr std::nullopt_t kNone = std::nullopt;
  EXPECT_THAT(
      *wide->schema,
      FieldsAre(ElementsAre(
                    FieldsAre(4, "K", varchar, false, "", false, "\xff", _, Aggregation::kNone,
                              false, false, kNone, "", FieldsAre(IsEmpty(), kNone)),
                    FieldsAre(5, "at", nested, true, kNone, true, "", _, Aggregation::kMax, true,
                              true, 0, "K + 1", FieldsAre(ElementsAre(FieldsAre(2, decimal)), "")),
                    testing::Field(&ColumnSchema::variant,
                                   FieldsAre(ElementsAre(FieldsAre("p*", false, decimal, "f")),
                                             false, 3, 0, 9))),
                1, ElementsAre(1, 0), 3, "c", ElementsAre(testing::Pair("a", "b")), true,
                KeyModel::kUnique, 0, 1,
                FieldsAre(Partitioning::Kind::kList, ElementsAre(0), true, "day"), 7));
}

TEST_P(CatalogTest, KeepsPartitionsInTheOrderOfTheirBounds) {
  const auto from = [](Scalar low) {
    return PartitionBounds{.low = {{.kind = BoundValue::Kind::kValue, .value = std::move(low)}, {}},
                           .high = {{.kind = BoundValue::Kind::kMax}}};
  };
  const PartitionPtr staged = catalog_->NewPartition("staged", from(-(Int128{1} << 100)), 1);
  CatalogChange change;
  change.DropPartition(table()->id, table()->partitions[0]->id, true);
  change.AddPartition(table()->id, *catalog_->NewPartition("high", from(Int128{5}), 2), false);
  change.AddPartition(table()->id, *staged, true);
  change.MovePartition(table()->id, staged->id, "low", false);
  catalog_->Commit(std::move(change));
  Restart();
  ASSERT_EQ(table()->partitions.size(), 2U);
  EXPECT_EQ(table()->partitions[0]->name, "low");
  EXPECT_TRUE(*table()->partitions[0]->bounds == *staged->bounds);
  EXPECT_EQ(table()->partitions[1]->tablets.size(), 2U);
}

TEST_P(CatalogTest, KeepsDeletedRowsAndTombstones) {
  Segment segment = NewFile();
  segment.row_count = 200'000;
  segment.tombstones = RowBitmap::Of(std::array{7U, 8U});
  Load(segment);
  for (const uint32_t row : {7, 150'000}) {
    catalog_->Commit(Edit(*table(), [&](auto& all) {
      all[0].deleted = all[0].deleted.With(RowBitmap::Of({&row, 1}));
    }));
  }
  Restart();
  EXPECT_THAT(first().deleted.RowsIn(0, 200'000), ElementsAre(7, 150'000));
  EXPECT_EQ(table()->row_count(), 199'997U);
}

TEST_P(CatalogTest, RefusesChangesThatDoNotFit) {
  const uint64_t version = catalog_->snapshot()->version;
  EXPECT_THAT([&] { catalog_->CreateDatabase("d"); }, FailsWith(ErrorCode::kDatabaseExists));
  EXPECT_THAT([&] { catalog_->CreateTable("d", "t", {}); }, FailsWith(ErrorCode::kTableExists));
  EXPECT_THAT([&] { catalog_->CreateTable("x", "t", {}); }, FailsWith(ErrorCode::kUnknownDatabase));
  EXPECT_THAT([&] { catalog_->DropTable("d", "x"); }, FailsWith(ErrorCode::kUnknownTable));
  EXPECT_THAT([&] { catalog_->DropDatabase("x"); }, FailsWith(ErrorCode::kUnknownDatabase));
  Restart();
  EXPECT_EQ(catalog_->snapshot()->version, version);
}

TEST_P(CatalogTest, KeepsInlineSegmentsAndCountsTheirBytes) {
  const auto bytes = std::make_shared<std::string>(300'000, 'x');
  Load({.id = catalog_->NewId(), .row_count = 2, .size_bytes = 7, .inline_bytes = bytes});
  Load({.id = catalog_->NewId(), .row_count = 3, .inline_bytes = bytes});
  Restart();
  EXPECT_EQ(first().segment->size_bytes, 7U);
  EXPECT_EQ(*first().segment->inline_bytes, *bytes);
  EXPECT_EQ(table()->row_count(), 5U);
  EXPECT_EQ(catalog_->inline_bytes(), 600'000U);
  catalog_->DropDatabase("d");
  EXPECT_EQ(catalog_->inline_bytes(), 0U);
}

TEST_P(CatalogTest, CheckpointsKeepTheLogShort) {
  std::vector<uint64_t> current{Load(NewFile())};
  for (int i = 0; i < 50; ++i) {
    const Segment next = NewFile();
    catalog_->Commit(Merge(*table(), 1, next));
    current = {next.id};
  }
  Restart();
  EXPECT_EQ(SegmentIds(), current);
  EXPECT_EQ(probe_.records_after_checkpoint < 10, GetParam() == 0);
}

TEST_P(CatalogTest, NeverRepeatsAnId) {
  uint64_t last = 0;
  for (int i = 0; i < 25'000; ++i) last = catalog_->NewId();
  Restart();
  EXPECT_GT(catalog_->NewId(), last);
}

TEST_P(CatalogTest, ReplacesInPlaceAndOnlyOnce) {
  const std::array ids{Load(NewFile()), Load(NewFile()), Load(NewFile())};
  const Segment merged = NewFile();
  CatalogChange rival = Merge(*table(), 3, NewFile());
  CatalogChange winner = Merge(*table(), 2, merged);
  catalog_->Commit(std::move(winner));
  EXPECT_THAT([&] { catalog_->Commit(std::move(rival)); }, FailsWith(ErrorCode::kConflict));
  EXPECT_THAT(files_->List(),
              testing::UnorderedElementsAre(SegmentFileName(merged.id), SegmentFileName(ids[2])));
  Restart();
  EXPECT_THAT(SegmentIds(), ElementsAre(merged.id, ids[2]));
}

TEST_P(CatalogTest, DeletesAFileWithItsLastPointer) {
  Load(NewFile());
  SegmentPtr pinned = first().segment;
  catalog_->DropTable("d", "t", /*force=*/true);
  EXPECT_EQ(files_->List().size(), 1U);
  pinned.reset();
  EXPECT_THAT(files_->List(), IsEmpty());
}

TEST_P(CatalogTest, KeepsWhatIsDroppedForADay) {
  const uint64_t id = table()->id;
  const uint64_t segment_id = Load(NewFile());
  catalog_->DropTable("d", "t");
  now_ += 23h;
  ExpireRecycled(*catalog_, std::chrono::floor<std::chrono::seconds>(now_));
  Restart();
  Recover(id);
  EXPECT_THAT(SegmentIds(), ElementsAre(segment_id));

  catalog_->DropDatabase("d");
  Restart();
  EXPECT_EQ(catalog_->snapshot()->recycle_bin->entries.size(), 2U);
  EXPECT_THAT(files_->List(), ElementsAre(SegmentFileName(segment_id)));
  now_ += 24h;
  ExpireRecycled(*catalog_, std::chrono::floor<std::chrono::seconds>(now_));
  EXPECT_THAT(files_->List(), IsEmpty());
  Restart();
  EXPECT_THAT([&] { Recover(id); }, FailsWith(ErrorCode::kConflict));
}

TEST_P(CatalogTest, MovesInlineSegmentsOfTheRecycleBinToFilesPastALimit) {
  const uint64_t id = table()->id;
  const auto bytes = std::make_shared<std::string>("12345");
  Load({.id = catalog_->NewId(), .row_count = 1, .size_bytes = 5, .inline_bytes = bytes});
  const uint64_t moved =
      Load({.id = catalog_->NewId(), .row_count = 1, .size_bytes = 5, .inline_bytes = bytes});
  catalog_->DropTable("d", "t");
  StoreRecycledSegments(*catalog_, files_, 9);
  Restart();
  EXPECT_EQ(catalog_->inline_bytes(), 0U);
  Recover(id);
  EXPECT_EQ(catalog_->inline_bytes(), 5U);
  EXPECT_EQ(table()->row_count(), 2U);
  EXPECT_THAT(files_->List(), ElementsAre(SegmentFileName(moved)));
  EXPECT_EQ(files_->Open(SegmentFileName(moved))->size(), 5U);
}

TEST_P(CatalogTest, RefusesAWriteToATableThatWasDropped) {
  CatalogChange late = Edit(*table(), [&](auto& all) { all.push_back(Pending(NewFile())); });
  auto transaction = catalog_->Begin("d", "late");
  catalog_->DropTable("d", "t");
  catalog_->CreateTable("d", "t", {});
  EXPECT_THAT(
      [&] {
        catalog_->Commit(std::move(late), std::array<const Transaction*, 1>{transaction.get()});
      },
      FailsWith(ErrorCode::kUnknownTable));
  EXPECT_THAT(files_->List(), IsEmpty());
  transaction.reset();
  EXPECT_NO_THROW(Load(NewFile(), "late"));
}

TEST_P(CatalogTest, SweepsOnlySegmentFilesThatTheLogDoesNotName) {
  const uint64_t kept = Load(NewFile());
  NewFile();
  files_->Create("notes.txt")->Close();
  files_->Create("7.seg")->Close();
  Restart();
  EXPECT_THAT(files_->List(),
              testing::UnorderedElementsAre(SegmentFileName(kept), "notes.txt", "7.seg"));
}

TEST_P(CatalogTest, RefusesToStartWithFilesButNoLog) {
  Load(NewFile());
  catalog_.reset();
  std::filesystem::remove_all(directory_.path() / "log");
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_THAT([&] { Restart(); }, FailsWith(ErrorCode::kCorruption, "No file was deleted"));
  }
  EXPECT_EQ(files_->List().size(), 1U);
}

TEST_P(CatalogTest, HoldsALabelWhileRunningAndForThreeDaysAfter) {
  const auto begin = [&] { catalog_->Begin("d", "l"); };
  const auto is_taken = [](bool finished) {
    return testing::Throws<LabelExistsError>(
        testing::Property(&LabelExistsError::finished, finished));
  };
  {
    const auto running = catalog_->Begin("d", "l");
    EXPECT_THAT(begin, is_taken(false));
    EXPECT_THAT(begin, FailsWith(ErrorCode::kLabelExists,
                                 "Label [l] has already been used, relate to txn [" +
                                     std::to_string(running->id()) + "]"));
  }
  Load(NewFile(), "l");
  EXPECT_THAT(begin, is_taken(true));
  catalog_->CreateDatabase("other");
  EXPECT_NO_THROW(catalog_->Begin("other", "l"));

  now_ += 71h;
  for (int i = 0; i < 10; ++i) Load(NewFile());
  Restart();
  EXPECT_THAT(begin, is_taken(true));
  now_ += 2h;
  Load(NewFile(), "l");
  Restart();
  EXPECT_THAT(begin, is_taken(true));
}

TEST_P(CatalogTest, ChecksTheFormOfALabel) {
  EXPECT_NO_THROW(catalog_->Begin("d", "-_aZ9:" + std::string(122, 'x')));
  for (const std::string& label : {std::string("a b"), std::string(129, 'x')}) {
    EXPECT_THAT([&] { catalog_->Begin("d", label); }, FailsWith(ErrorCode::kInvalidArgument));
  }
}

TEST_P(CatalogTest, AFailedAppendChangesNothing) {
  probe_.before_append = [] { Fail(ErrorCode::kIo, "full"); };
  EXPECT_THAT([&] { Load(NewFile(), "l"); }, FailsWith(ErrorCode::kIo, "full"));
  EXPECT_THAT(SegmentIds(), IsEmpty());
  EXPECT_THAT(files_->List(), IsEmpty());
  probe_ = {};
  const uint64_t id = Load(NewFile(), "l");
  Restart();
  EXPECT_THAT(SegmentIds(), ElementsAre(id));
}

TEST_P(CatalogTest, AnUnknownOutcomeKeepsItsFilesAndStopsWrites) {
  for (const bool stored : {false, true}) {
    const Segment segment = NewFile();
    (stored ? probe_.after_append : probe_.before_append) = [] {
      throw UnknownOutcomeError("Sync failed.");
    };
    EXPECT_THROW(Load(segment, "l"), UnknownOutcomeError);
    probe_ = {};
    EXPECT_EQ(files_->List().size(), 1U);
    EXPECT_THAT([&] { catalog_->DropTable("d", "t"); }, FailsWith(ErrorCode::kIo, "restart"));
    EXPECT_THAT([&] { catalog_->Begin("d", "l"); }, FailsWith(ErrorCode::kIo, "restart"));
    Restart();
    EXPECT_EQ(SegmentIds().size(), stored ? 1U : 0U);
    EXPECT_EQ(files_->List().size(), stored ? 1U : 0U);
  }
}

TEST_P(CatalogTest, ConcurrentCommitsShareAppendsAndAllSurvive) {
  constexpr size_t kThreads = 8;
  constexpr size_t kLoadsEach = 20;
  probe_ = {.before_append = [] { std::this_thread::sleep_for(1ms); }};
  {
    std::latch start(kThreads);
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (size_t thread = 0; thread < kThreads; ++thread) {
      threads.emplace_back([&] {
        start.arrive_and_wait();
        for (size_t i = 0; i < kLoadsEach; ++i) {
          const uint64_t id = Load(NewFile());
          EXPECT_THAT(SegmentIds(), testing::Contains(id));
          EXPECT_THROW(catalog_->CreateDatabase("d"), Error);
        }
      });
    }
  }
  EXPECT_LT(probe_.appends, kThreads * kLoadsEach);
  const std::vector<uint64_t> ids = SegmentIds();
  Restart();
  EXPECT_EQ(SegmentIds(), ids);
  EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), kThreads * kLoadsEach);
}

}  // namespace
}  // namespace thetis
