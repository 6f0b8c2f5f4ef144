#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/file_store.h"
#include "catalog/catalog_change.h"
#include "catalog/snapshot.h"

namespace thetis {

class CommitLog;
class LabelRegistry;

// A label that another write holds.
class LabelExistsError : public Error {
 public:
  LabelExistsError(const std::string& label, uint64_t transaction_id, bool finished);

  uint64_t transaction_id() const { return transaction_id_; }
  bool finished() const { return finished_; }

 private:
  uint64_t transaction_id_;
  bool finished_;
};

// One write in progress. Destroying it uncommitted frees its label. It must not outlive its
// catalog.
class Transaction {
 public:
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  uint64_t id() const { return id_; }
  const std::string& label() const { return label_; }

 private:
  friend class Catalog;

  Transaction(uint64_t id, uint64_t database_id, std::string label);

  uint64_t id_;
  uint64_t database_id_;
  std::string label_;
  // Where the label is claimed. Null if it was made up, as no client can retry with such a one.
  LabelRegistry* labels_ = nullptr;
};

struct CatalogOptions {
  // A checkpoint is due once the records after the last one outweigh both it and this.
  uint64_t min_checkpoint_interval_bytes = uint64_t{4} << 20;
  // Tells the time of commits, and so the age of labels and of what was dropped.
  std::function<std::chrono::system_clock::time_point()> clock = std::chrono::system_clock::now;
};

// Databases, tables and their segments: the state that the commit log describes. Thread-safe.
//
// A change is durable, and visible in snapshot(), when its call returns. One that fails has changed
// nothing. Concurrent changes share a sync. The exception is UnknownOutcomeError (commit_log.h):
// only reopening the log tells whether that change was made, so until then its files are kept and
// every other change is refused.
//
// A new segment's file must be synced before its change is committed. A file that the catalog does
// not have, yet or any longer, is deleted when no SegmentPtr to it remains (segment_files.h).
class Catalog {
 public:
  // Replays the log, then deletes the segment files that it does not name. Fails with
  // kCorruption, and deletes nothing, if the log is damaged or older than the files.
  Catalog(std::unique_ptr<CommitLog> log, std::shared_ptr<FileStore> files,
          CatalogOptions options = {});
  ~Catalog();

  SnapshotPtr snapshot() const;

  // A number that nothing stored has or, even after a crash, will have.
  uint64_t NewId();

  // These make empty things with new ids, for a CatalogChange to add. A table that is not
  // partitioned comes with its one partition.
  Table NewTable(const std::string& name, TableSchema schema);
  PartitionPtr NewPartition(std::string name, PartitionBounds bounds, uint32_t bucket_count);

  // Claims `label` in the database, or makes one up if it is empty. Throws LabelExistsError.
  std::unique_ptr<Transaction> Begin(const std::string& database, std::string label);

  // Makes the change, and keeps the labels of `transactions`. Fails with kDatabaseExists,
  // kTableExists, kUnknownDatabase, kUnknownTable or kConflict if it does not fit.
  void Commit(CatalogChange change, std::span<const Transaction* const> transactions = {});

  // Each commits a change of one edit.
  void CreateDatabase(const std::string& name);
  void DropDatabase(const std::string& name, bool force = false);
  void CreateTable(const std::string& database, const std::string& name, TableSchema schema);
  void DropTable(const std::string& database, const std::string& name, bool force = false);

  // The bytes that inline segments hold, apart from those in the recycle bin.
  uint64_t inline_bytes() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace thetis
