#include "catalog/committer.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <exception>
#include <string>
#include <utility>

#include "catalog/record_codec.h"
#include "catalog/segment_files.h"

namespace thetis {
namespace {

constexpr int kLabelsPerCheckpointRecord = 2048;

[[noreturn]] void FailUnreplayable(std::string_view cause) {
  Fail(ErrorCode::kCorruption,
       "The commit log is damaged: a record cannot be replayed. {} Restore the data directory "
       "from a backup.",
       cause);
}

void DescribeLabels(LabelRegistry& labels, const CatalogState::RecordSink& sink) {
  records::Record record;
  labels.ForEachKept([&](const LabelUse& use) {
    Encode(use, *record.add_labels());
    if (record.labels_size() < kLabelsPerCheckpointRecord) return;
    sink(record);
    record.Clear();
  });
  if (record.labels_size() > 0) sink(record);
}

void KeepFiles(const SegmentsById& segments) {
  for (const auto& [id, segment] : segments) DeleteWhenUnused(segment, nullptr);
}

}  // namespace

struct Committer::Request {
  const records::Record& record;
  const SegmentsById& added;
  std::string encoded;
  // Held so that the request's own thread, rather than the leader, deletes their files.
  std::vector<SegmentPtr> removed;
  std::exception_ptr failure;
  bool done = false;
};

Committer::Committer(std::unique_ptr<CommitLog> log, std::shared_ptr<FileStore> files,
                     LabelRegistry& labels, uint64_t min_checkpoint_interval_bytes)
    : files_(std::move(files)),
      labels_(labels),
      min_checkpoint_interval_bytes_(min_checkpoint_interval_bytes),
      log_(std::move(log)) {
  Replay();
}

std::shared_ptr<const CatalogState> Committer::state() const {
  const std::scoped_lock lock(state_mutex_);
  return state_;
}

void Committer::Commit(const records::Record& record, const SegmentsById& added) {
  Request request{.record = record, .added = added, .encoded = record.SerializeAsString()};
  std::unique_lock lock(queue_mutex_);
  queue_.push_back(&request);
  progress_.wait(lock, [&] { return request.done || !has_leader_; });
  if (!request.done) Lead(lock);
  if (request.failure) std::rethrow_exception(request.failure);
}

void Committer::CheckWritable() const {
  const std::scoped_lock lock(state_mutex_);
  if (unsettled_cause_.empty()) return;
  Fail(ErrorCode::kIo,
       "Writes are refused because the outcome of an earlier one is unknown. {} Check the disk and "
       "restart the server.",
       unsettled_cause_);
}

void Committer::Replay() {
  CatalogState state;
  records::Record record;
  const auto apply_and_count = [&](uint64_t& bytes) {
    return [&](std::string_view encoded) {
      if (!record.ParseFromString(encoded)) FailUnreplayable("It is malformed.");
      try {
        state.Apply(record);
      } catch (const Error& error) {
        FailUnreplayable(error.what());
      }
      KeepLabels(record);
      bytes += encoded.size();
    };
  };
  state.set_version(
      log_->Replay(apply_and_count(checkpoint_bytes_), apply_and_count(bytes_since_checkpoint_)));
  state_ = std::make_shared<const CatalogState>(std::move(state));
}

void Committer::Lead(std::unique_lock<std::mutex>& lock) {
  has_leader_ = true;
  const std::vector<Request*> batch = std::exchange(queue_, {});
  lock.unlock();
  WriteBatch(batch);

  lock.lock();
  for (Request* request : batch) request->done = true;
  if (bytes_since_checkpoint_ >= std::max(checkpoint_bytes_, min_checkpoint_interval_bytes_)) {
    progress_.notify_all();
    lock.unlock();
    Checkpoint();
    lock.lock();
  }
  has_leader_ = false;
  progress_.notify_all();
}

void Committer::WriteBatch(std::span<Request* const> batch) noexcept {
  std::exception_ptr failure;
  try {
    CheckWritable();
    CatalogState next = *state();
    std::vector<Request*> accepted;
    for (Request* request : batch) {
      try {
        CatalogState trial = next;
        request->removed = trial.Apply(request->record, request->added);
        next = std::move(trial);
        accepted.push_back(request);
      } catch (const Error&) {
        request->failure = std::current_exception();
      }
    }
    if (!accepted.empty()) Append(accepted, std::move(next));
    return;
  } catch (const UnknownOutcomeError& error) {
    RefuseWrites(error);
    for (const Request* request : batch) KeepFiles(request->added);
    failure = std::make_exception_ptr(UnknownOutcomeError(fmt::format(
        "{} The change may or may not have been stored. Check the disk and restart the server; a "
        "load can then be retried safely under the same label.",
        error.what())));
  } catch (...) {
    failure = std::current_exception();
  }
  // Even a refusal is void, since it may rest on an earlier change of this batch.
  for (Request* request : batch) request->failure = failure;
}

void Committer::Append(std::span<Request* const> accepted, CatalogState next) {
  const uint64_t last = next.snapshot().version;
  next.set_version(last + accepted.size());
  auto published = std::make_shared<const CatalogState>(std::move(next));
  std::vector<std::string_view> records;
  records.reserve(accepted.size());
  for (const Request* request : accepted) records.emplace_back(request->encoded);
  log_->Append(last + 1, records);
  Publish(accepted, std::move(published));
}

void Committer::Publish(std::span<Request* const> accepted,
                        std::shared_ptr<const CatalogState> next) noexcept {
  {
    const std::scoped_lock lock(state_mutex_);
    state_.swap(next);
  }
  for (const Request* request : accepted) {
    KeepLabels(request->record);
    KeepFiles(request->added);
    for (const SegmentPtr& segment : request->removed) DeleteWhenUnused(segment, files_);
    bytes_since_checkpoint_ += request->encoded.size();
  }
}

void Committer::Checkpoint() noexcept {
  // A failed checkpoint waits a whole interval too, rather than slowing every commit.
  bytes_since_checkpoint_ = 0;
  try {
    CheckWritable();
    const std::shared_ptr<const CatalogState> current = state();
    uint64_t bytes = 0;
    log_->Checkpoint(current->snapshot().version, [&](const CommitLog::RecordSink& sink) {
      const auto write = [&](const records::Record& record) {
        const std::string encoded = record.SerializeAsString();
        bytes += encoded.size();
        sink(encoded);
      };
      current->Describe(write);
      DescribeLabels(labels_, write);
    });
    checkpoint_bytes_ = bytes;
  } catch (const UnknownOutcomeError& error) {
    RefuseWrites(error);
  } catch (const std::exception& error) {
    spdlog::warn("A checkpoint failed, and will be tried again. {}", error.what());
  }
}

void Committer::KeepLabels(const records::Record& record) {
  for (const records::Label& label : record.labels()) labels_.Keep(Decode(label));
}

void Committer::RefuseWrites(const UnknownOutcomeError& cause) {
  spdlog::error("{} Writes are refused until the server restarts.", cause.what());
  const std::scoped_lock lock(state_mutex_);
  unsettled_cause_ = cause.what();
}

}  // namespace thetis
