#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <xxhash.h>

#include <array>
#include <optional>
#include <tuple>

#include "base/file_descriptor.h"
#include "catalog/commit_log.h"
#include "catalog/sqlite.h"

namespace thetis {
namespace {

constexpr uint64_t kFormatVersion = 2;

constexpr const char* kSettings = R"(
  PRAGMA auto_vacuum = FULL;
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  PRAGMA journal_size_limit = 8388608;)";

constexpr const char* kTables = R"(
  CREATE TABLE records (number INTEGER PRIMARY KEY, checksum INTEGER, body BLOB);
  CREATE TABLE checkpoint_records (number INTEGER PRIMARY KEY, checksum INTEGER, body BLOB);
  CREATE TABLE checkpoint (last_replaced INTEGER, record_count INTEGER, checksum INTEGER);)";

// The seed ties the bytes to their place, so that a record under the wrong number is damaged.
uint64_t Checksum(uint64_t number, std::string_view body) {
  return XXH3_64bits_withSeed(body.data(), body.size(), number);
}

uint64_t Checksum(uint64_t seed, uint64_t value) {
  return XXH3_64bits_withSeed(&value, sizeof(value), seed);
}

// A number that the log is known to have reached. SQLite takes a damaged or missing write-ahead
// file for an interrupted write, and drops its commits without a word; this reveals the loss. It
// is written after each commit and never synced, so it may lag but never leads.
class EndMark {
 public:
  explicit EndMark(const std::filesystem::path& log_file)
      : file_(log_file.native() + "-end", O_RDWR | O_CREAT) {}

  uint64_t Read() const {
    Contents contents{};
    if (pread(file_.get(), contents.data(), sizeof(contents), 0) < 0) {
      FailOnFile("read", file_.path());
    }
    return contents == Encode(contents[0]) ? contents[0] : 0;
  }

  // The commit stands whether or not this succeeds.
  void Write(uint64_t last) const {
    const Contents contents = Encode(last);
    std::ignore = pwrite(file_.get(), contents.data(), sizeof(contents), 0);
  }

 private:
  using Contents = std::array<uint64_t, 2>;

  static Contents Encode(uint64_t last) { return {last, Checksum(0, last)}; }

  FileDescriptor file_;
};

class SqliteLog final : public CommitLog {
 public:
  explicit SqliteLog(const std::filesystem::path& file) : database_(file), end_mark_(file) {
    database_.Execute("PRAGMA locking_mode = EXCLUSIVE");
    const uint64_t version = ReadVersion();
    if (version != 0 && version != kFormatVersion) {
      Fail(ErrorCode::kUnsupportedFormat,
           "The commit log '{}' has format version {}, and this Thetis reads version {}. Use {} "
           "Thetis.",
           file.native(), version, kFormatVersion,
           version > kFormatVersion ? "a newer" : "an older");
    }
    database_.Execute(kSettings);
    if (version == 0) CreateTables();
    insert_.emplace(database_, "INSERT INTO records VALUES (?, ?, ?)");
  }

  uint64_t Replay(const RecordSink& restore, const RecordSink& apply) override {
    CheckStructure();
    SqliteStatement header(database_, "SELECT * FROM checkpoint");
    if (!header.Next() || header.Integer(2) != Checksum(header.Integer(0), header.Integer(1))) {
      FailDamagedLog(database_.file(), "the checkpoint's header fails its checksum");
    }
    if (ReadRecords("SELECT * FROM checkpoint_records ORDER BY number", 0, restore) !=
        header.Integer(1)) {
      FailDamagedLog(database_.file(), "the checkpoint is incomplete");
    }
    const uint64_t last =
        ReadRecords("SELECT * FROM records ORDER BY number", header.Integer(0), apply);
    if (const uint64_t reached = end_mark_.Read(); reached > last) {
      FailDamagedLog(database_.file(),
                     fmt::format("records {} to {} are missing", last + 1, reached));
    }
    return last;
  }

  void Append(uint64_t first, std::span<const std::string_view> records) override {
    uint64_t last = first - 1;
    database_.Transact([&] {
      for (const std::string_view record : records) Insert(*insert_, ++last, record);
    });
    end_mark_.Write(last);
  }

  void Checkpoint(uint64_t last, const std::function<void(const RecordSink&)>& write) override {
    database_.Transact([&] {
      database_.Execute("DELETE FROM checkpoint_records");
      SqliteStatement(database_, "DELETE FROM records WHERE number <= ?").Run(last);
      SqliteStatement insert(database_, "INSERT INTO checkpoint_records VALUES (?, ?, ?)");
      uint64_t count = 0;
      write([&](std::string_view record) { Insert(insert, ++count, record); });
      WriteCheckpointHeader(last, count);
    });
  }

 private:
  static void Insert(SqliteStatement& insert, uint64_t number, std::string_view record) {
    insert.Run(number, Checksum(number, record), record);
  }

  uint64_t ReadVersion() {
    SqliteStatement version(database_, "PRAGMA user_version");
    version.Next();
    return version.Integer(0);
  }

  void CreateTables() {
    database_.Transact([&] {
      database_.Execute(kTables);
      database_.Execute(fmt::format("PRAGMA user_version = {}", kFormatVersion).c_str());
      WriteCheckpointHeader(0, 0);
    });
  }

  void WriteCheckpointHeader(uint64_t last_replaced, uint64_t record_count) {
    database_.Execute("DELETE FROM checkpoint");
    SqliteStatement(database_, "INSERT INTO checkpoint VALUES (?, ?, ?)")
        .Run(last_replaced, record_count, Checksum(last_replaced, record_count));
  }

  // Finds damage outside the records, which would otherwise spoil later writes.
  void CheckStructure() {
    SqliteStatement check(database_, "PRAGMA quick_check(1)");
    check.Next();
    if (check.Blob(0) != "ok") FailDamagedLog(database_.file(), check.Blob(0));
  }

  // Reads the records that follow number `last`, and returns the number of the final one.
  uint64_t ReadRecords(const char* query, uint64_t last, const RecordSink& sink) {
    SqliteStatement rows(database_, query);
    while (rows.Next()) {
      const std::string_view body = rows.Blob(2);
      ++last;
      if (rows.Integer(0) != last || rows.Integer(1) != Checksum(last, body)) {
        FailDamagedLog(database_.file(),
                       fmt::format("record {} is missing or fails its checksum", last));
      }
      sink(body);
    }
    return last;
  }

  SqliteDatabase database_;
  EndMark end_mark_;
  std::optional<SqliteStatement> insert_;
};

}  // namespace

std::unique_ptr<CommitLog> OpenSqliteLog(const std::filesystem::path& file) {
  const FileDescriptor directory =
      FileDescriptor::OpenDirectory(std::filesystem::absolute(file).parent_path());
  auto log = std::make_unique<SqliteLog>(file);
  directory.Sync();
  return log;
}

}  // namespace thetis
