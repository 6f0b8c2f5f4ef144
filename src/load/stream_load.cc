#include "load/stream_load.h"

#include <fmt/format.h>

#include <chrono>
#include <exception>
#include <optional>
#include <utility>

#include "catalog/commit_log.h"
#include "load/load_options.h"
#include "load/load_reply.h"
#include "load/loader.h"
#include "table/storage.h"

namespace thetis {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kDiscardBytes = size_t{64} << 10;

std::string FailureMessage(std::string_view cause) {
  return fmt::format("{}{} No rows were loaded.", cause, cause.ends_with('.') ? "" : ".");
}

}  // namespace

class StreamLoad::State {
 public:
  State(Storage& storage, QueryEngine& engine, const std::string& database,
        const std::string& table, const LoadHeaders& headers) {
    reply_.label = HeaderValue(headers, "label");
    reply_.comment = HeaderValue(headers, "comment");
    Step(reply_.begin_time, [&] {
      transaction_ = storage.catalog().Begin(database, reply_.label);
      reply_.transaction_id = static_cast<int64_t>(transaction_->id());
      reply_.label = transaction_->label();
    });
    Step(reply_.plan_time, [&] {
      TablePtr target = storage.catalog().snapshot()->GetTable(database, table);
      LoadOptions options = ParseLoadOptions(headers);
      timeout_ = options.timeout;
      loader_.emplace(LoadRequest{storage, engine, std::move(target), std::move(options)});
    });
  }

  bool failed() const { return failed_; }

  std::span<char> BodyBuffer() {
    if (!failed_) return loader_->Space();
    discarded_.resize(kDiscardBytes);
    return discarded_;
  }

  void Received(size_t bytes) {
    reply_.body_bytes += bytes;
    Lap(reply_.read_time);
    Step(reply_.write_time, [&] {
      CheckTimeout();
      loader_->Received(bytes);
    });
  }

  std::string Finish() {
    Lap(reply_.read_time);
    Step(reply_.write_time, [&] {
      const Loader::Outcome outcome = loader_->Finish();
      reply_.total_rows = outcome.body_rows;
      reply_.unselected_rows = outcome.body_rows - outcome.written_rows;
      reply_.message = outcome.remark.empty() ? "OK" : "OK. " + outcome.remark;
    });
    Step(reply_.commit_time, [&] {
      CheckTimeout();
      loader_->Commit(*transaction_);
      reply_.status = "Success";
      reply_.loaded_rows = reply_.total_rows - reply_.unselected_rows;
    });
    reply_.total_time = lap_start_ - start_;
    return reply_.ToJson();
  }

 private:
  // Unless the load has failed, runs and times `action`, and fails the load if it throws.
  void Step(Clock::duration& time, const auto& action) {
    if (failed_) return;
    try {
      action();
    } catch (...) {
      Abort();
    }
    Lap(time);
  }

  // Ends the load with the current exception.
  void Abort() {
    failed_ = true;
    loader_.reset();
    transaction_.reset();
    try {
      throw;
    } catch (const LabelExistsError& error) {
      reply_.status = "Label Already Exists";
      reply_.existing_job_status = error.finished() ? "FINISHED" : "RUNNING";
      reply_.message = error.what();
    } catch (const UnknownOutcomeError& error) {
      reply_.message = error.what();
    } catch (const BodyError& error) {
      reply_.total_rows = error.rows_before() + 1;
      reply_.filtered_rows = 1;
      reply_.message = FailureMessage(error.what());
    } catch (const std::bad_alloc&) {
      reply_.message = FailureMessage("The server ran out of memory");
    } catch (const std::exception& error) {
      reply_.message = FailureMessage(error.what());
    }
  }

  void CheckTimeout() const {
    if (lap_start_ - start_ <= timeout_) return;
    Fail(ErrorCode::kCancelled,
         "The load took longer than its timeout of {} s. Raise the header 'timeout'.",
         timeout_.count());
  }

  // Adds the time since the last lap to `time`.
  void Lap(Clock::duration& time) {
    const Clock::time_point now = Clock::now();
    time += now - std::exchange(lap_start_, now);
  }

  const Clock::time_point start_ = Clock::now();
  Clock::time_point lap_start_ = start_;
  std::chrono::seconds timeout_{};
  LoadReply reply_;
  bool failed_ = false;
  std::unique_ptr<Transaction> transaction_;
  std::optional<Loader> loader_;
  Bytes discarded_;
};

StreamLoad::StreamLoad(Storage& storage, QueryEngine& engine, const std::string& database,
                       const std::string& table, const LoadHeaders& headers)
    : state_(std::make_unique<State>(storage, engine, database, table, headers)) {}

StreamLoad::~StreamLoad() = default;

bool StreamLoad::failed() const { return state_->failed(); }

std::span<char> StreamLoad::BodyBuffer() { return state_->BodyBuffer(); }

void StreamLoad::Received(size_t bytes) { state_->Received(bytes); }

std::string StreamLoad::Finish() { return state_->Finish(); }

std::string StreamLoadRefusal(std::string_view message) {
  return LoadReply{.message = std::string(message)}.ToJson();
}

}  // namespace thetis
