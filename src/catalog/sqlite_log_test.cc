#include <array>
#include <fstream>
#include <vector>

#include "base/testing.h"
#include "catalog/commit_log.h"
#include "catalog/sqlite.h"

namespace thetis {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

std::vector<std::string> Replay(const fs::path& file) {
  std::vector<std::string> seen;
  const uint64_t last = OpenSqliteLog(file)->Replay(
      [&](std::string_view record) { seen.push_back("checkpoint " + std::string(record)); },
      [&](std::string_view record) { seen.emplace_back(record); });
  seen.push_back("last " + std::to_string(last));
  return seen;
}

class SqliteLogTest : public testing::Test {
 protected:
  std::unique_ptr<CommitLog> WriteSample() const {
    auto log = OpenSqliteLog(file_);
    log->Append(1, std::array<std::string_view, 3>{"a", "b", "c"});
    log->Checkpoint(2, [](const CommitLog::RecordSink& sink) { sink("ab"); });
    log->Append(4, std::array<std::string_view, 1>{"d"});
    return log;
  }

  static constexpr std::array kSample{"checkpoint ab", "c", "d", "last 4"};

  TemporaryDirectory directory_;
  fs::path file_ = directory_.path() / "live" / "log";
};

TEST_F(SqliteLogTest, ReplaysTheCheckpointAndWhatFollows) {
  EXPECT_THAT(Replay(file_), ElementsAre("last 0"));
  WriteSample();
  EXPECT_THAT(Replay(file_), testing::ElementsAreArray(kSample));
}

TEST_F(SqliteLogTest, FailedWritesLeaveNothing) {
  auto log = WriteSample();
  const auto write_half = [](const CommitLog::RecordSink& sink) {
    sink("half");
    Fail(ErrorCode::kIo, "stop");
  };
  EXPECT_THAT([&] { log->Checkpoint(4, write_half); }, FailsWith(ErrorCode::kIo, "stop"));
  EXPECT_THROW(log->Append(4, std::array<std::string_view, 2>{"again", "e"}), Error);
  log.reset();
  EXPECT_THAT(Replay(file_), testing::ElementsAreArray(kSample));
}

TEST_F(SqliteLogTest, FindsChangedAndMissingRows) {
  for (const char* damage :
       {"UPDATE records SET body = 'x'", "DELETE FROM records WHERE number = 3",
        "DELETE FROM records WHERE number = 4", "DELETE FROM checkpoint_records",
        "UPDATE checkpoint_records SET body = 'x'", "UPDATE checkpoint SET last_replaced = 1",
        "DELETE FROM checkpoint", "DROP TABLE records", "PRAGMA user_version = 0"}) {
    fs::remove_all(file_.parent_path());
    WriteSample();
    SqliteDatabase(file_).Execute(damage);
    EXPECT_THAT([&] { Replay(file_); }, FailsWith(ErrorCode::kCorruption, file_)) << damage;
  }
}

TEST_F(SqliteLogTest, RefusesAnEmptiedOrOverwrittenFile) {
  for (const std::string& contents : {std::string(), std::string(8192, 'x')}) {
    fs::remove_all(file_.parent_path());
    WriteSample();
    std::ofstream(file_) << contents;
    EXPECT_THAT([&] { Replay(file_); }, FailsWith(ErrorCode::kCorruption));
  }
}

TEST_F(SqliteLogTest, RecoversFromACrashButNotWithoutTheWriteAheadFile) {
  const auto log = WriteSample();
  fs::copy(file_.parent_path(), directory_.path() / "whole");
  fs::copy(file_.parent_path(), directory_.path() / "partial");
  ASSERT_TRUE(fs::remove(directory_.path() / "partial" / "log-wal"));

  EXPECT_THAT(Replay(directory_.path() / "whole" / "log"), testing::ElementsAreArray(kSample));
  EXPECT_THAT([&] { Replay(directory_.path() / "partial" / "log"); },
              FailsWith(ErrorCode::kCorruption, "records 1 to 4 are missing"));
}

TEST_F(SqliteLogTest, RefusesANewerFormat) {
  WriteSample();
  SqliteDatabase(file_).Execute("PRAGMA user_version = 3");
  EXPECT_THAT([&] { Replay(file_); }, FailsWith(ErrorCode::kUnsupportedFormat, "newer"));
}

}  // namespace
}  // namespace thetis
