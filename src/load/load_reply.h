#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace thetis {

// The answer to a Stream Load, with the fields that Doris's clients read.
struct LoadReply {
  using Duration = std::chrono::steady_clock::duration;

  std::string ToJson() const;

  int64_t transaction_id = -1;
  std::string label;
  std::string comment;
  std::string_view status = "Fail";
  std::string_view existing_job_status;  // Left out if empty.
  std::string message;
  uint64_t total_rows = 0;
  uint64_t loaded_rows = 0;
  uint64_t filtered_rows = 0;
  uint64_t unselected_rows = 0;
  uint64_t body_bytes = 0;
  Duration total_time{};
  Duration begin_time{};
  Duration plan_time{};
  Duration read_time{};
  Duration write_time{};
  Duration commit_time{};
};

}  // namespace thetis
