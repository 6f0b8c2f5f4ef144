#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "base/file_store.h"
#include "catalog/catalog_state.h"
#include "catalog/commit_log.h"
#include "catalog/label_registry.h"

namespace thetis {

// Keeps a CatalogState and a LabelRegistry equal to what the log holds. Thread-safe.
//
// Writers queue their records. One of them, the leader, checks the whole queue against the state,
// appends it with one sync and publishes the result, while the next queue gathers.
class Committer {
 public:
  // Replays the log.
  Committer(std::unique_ptr<CommitLog> log, std::shared_ptr<FileStore> files, LabelRegistry& labels,
            uint64_t min_checkpoint_interval_bytes);

  std::shared_ptr<const CatalogState> state() const;

  // Returns once the change is durable and published. Fails as CatalogState::Apply or the log does.
  // `added` are the record's new segments, whose files are kept if it may have been stored.
  void Commit(const records::Record& record, const SegmentsById& added = {});

  // Fails with kIo if the outcome of an earlier write is unknown.
  void CheckWritable() const;

 private:
  struct Request;

  void Replay();
  void Lead(std::unique_lock<std::mutex>& lock);
  // Gives each request its outcome.
  void WriteBatch(std::span<Request* const> batch) noexcept;
  void Append(std::span<Request* const> accepted, CatalogState next);
  // The batch is durable by now, so failing here must end the process and not report a refusal.
  void Publish(std::span<Request* const> accepted,
               std::shared_ptr<const CatalogState> next) noexcept;
  void Checkpoint() noexcept;
  void KeepLabels(const records::Record& record);
  void RefuseWrites(const UnknownOutcomeError& cause);

  const std::shared_ptr<FileStore> files_;
  LabelRegistry& labels_;
  const uint64_t min_checkpoint_interval_bytes_;

  // Only the leader uses these.
  const std::unique_ptr<CommitLog> log_;
  uint64_t checkpoint_bytes_ = 0;
  uint64_t bytes_since_checkpoint_ = 0;

  std::mutex queue_mutex_;
  std::condition_variable progress_;
  std::vector<Request*> queue_;
  bool has_leader_ = false;

  // Never held during I/O, so readers do not wait for writers.
  mutable std::mutex state_mutex_;
  std::shared_ptr<const CatalogState> state_;
  std::string unsettled_cause_;  // Empty while writes are allowed.
};

}  // namespace thetis
