#include "load/load_reply.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <simdjson.h>

#include <iterator>

#include "variant/json_printer.h"

namespace thetis {

std::string LoadReply::ToJson() const {
  std::string json;
  const auto key = [&](std::string_view name) {
    fmt::format_to(std::back_inserter(json), "{}\n    \"{}\": ", json.empty() ? '{' : ',', name);
  };
  const auto number = [&](std::string_view name, auto value) {
    key(name);
    json += fmt::to_string(value);
  };
  const auto milliseconds = [&](std::string_view name, Duration time) {
    number(name, time / std::chrono::milliseconds(1));
  };
  // A request's bytes come back in some of these, and JSON has no way to hold invalid UTF-8.
  const auto text = [&](std::string_view name, std::string_view value) {
    key(name);
    AppendJsonString(simdjson::validate_utf8(value) ? value : absl::CHexEscape(value), json);
  };

  number("TxnId", transaction_id);
  text("Label", label);
  text("Comment", comment);
  text("TwoPhaseCommit", "false");
  text("Status", status);
  if (!existing_job_status.empty()) text("ExistingJobStatus", existing_job_status);
  text("Message", message);
  number("NumberTotalRows", total_rows);
  number("NumberLoadedRows", loaded_rows);
  number("NumberFilteredRows", filtered_rows);
  number("NumberUnselectedRows", unselected_rows);
  number("LoadBytes", body_bytes);
  milliseconds("LoadTimeMs", total_time);
  milliseconds("BeginTxnTimeMs", begin_time);
  milliseconds("StreamLoadPutTimeMs", plan_time);
  milliseconds("ReadDataTimeMs", read_time);
  milliseconds("WriteDataTimeMs", write_time);
  milliseconds("CommitAndPublishTimeMs", commit_time);
  return json + "\n}\n";
}

}  // namespace thetis
