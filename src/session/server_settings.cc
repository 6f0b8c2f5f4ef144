#include "session/server_settings.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "table/compactor.h"
#include "table/storage.h"

namespace thetis {
namespace {

constexpr ServerSetting CompactionThreads(std::string_view name) {
  return {
      .name = name,
      .min = 1,
      .max = Compactor::kMaxThreads,
      .get_default = [] { return static_cast<int64_t>(Compactor::DefaultThreadCount()); },
      .get =
          [](Storage& storage) { return static_cast<int64_t>(storage.compactor().thread_count()); },
      .set = [](Storage& storage, int64_t count) { storage.compactor().SetThreadCount(count); }};
}

// Doris sizes two kinds of compaction apart. We have one, so its names mean the same setting.
constexpr std::array kSettings = {CompactionThreads("base_compaction_num_threads_per_disk"),
                                  CompactionThreads("compaction_task_num_per_disk"),
                                  CompactionThreads("compaction_threads")};

std::optional<int64_t> ToNumber(const VariableValue& value) {
  if (const auto* number = std::get_if<int64_t>(&value)) return *number;
  const auto* text = std::get_if<std::string>(&value);
  int64_t parsed = 0;
  return text != nullptr && absl::SimpleAtoi(*text, &parsed) ? std::optional(parsed) : std::nullopt;
}

}  // namespace

std::function<void()> ServerSetting::PrepareChange(
    Storage& storage, const std::optional<VariableValue>& value) const {
  const std::optional<int64_t> number = value ? ToNumber(*value) : get_default();
  if (!number || *number < min || *number > max) {
    Fail(ErrorCode::kInvalidArgument, "{} must be a whole number from {} to {}.", name, min, max);
  }
  return [this, &storage, chosen = *number] { set(storage, chosen); };
}

std::span<const ServerSetting> ServerSettings() { return kSettings; }

const ServerSetting* FindServerSetting(std::string_view name) {
  const auto found = std::ranges::find(ServerSettings(), name, &ServerSetting::name);
  return found == ServerSettings().end() ? nullptr : &*found;
}

}  // namespace thetis
