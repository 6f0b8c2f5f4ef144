#include "session/variables.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <set>

#include "base/error.h"
#include "session/server_info.h"

namespace thetis {
namespace {

using Choices = std::vector<VariableValue>;

struct Definition {
  // What the variable may be set to. The first is its default.
  Choices choices;
  // Whether 1 and 0 are also spelled ON and OFF.
  bool is_switch = false;
};

constexpr std::string_view kAutocommit = "autocommit";
constexpr std::string_view kConnectionCollation = "collation_connection";
constexpr std::string_view kSqlMode = "sql_mode";
constexpr std::string_view kRequiredModes = "ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES";
constexpr std::string_view kOptionalModes =
    "NO_ENGINE_SUBSTITUTION,NO_ZERO_DATE,NO_ZERO_IN_DATE,STRICT_ALL_TABLES";

const std::map<std::string_view, Definition>& Definitions() {
  static const Definition kOff{.choices = {0}, .is_switch = true};
  static const Definition kOffOrOn{.choices = {0, 1}, .is_switch = true};
  static const Definition kCharset{{"utf8mb4", "utf8mb3", "utf8"}};
  static const Definition kCollation{
      {"utf8mb4_bin", "utf8mb4_0900_bin", "utf8mb3_bin", "utf8_bin"}};
  static const Definition kIsolation{{"READ-COMMITTED"}};
  static const std::map<std::string_view, Definition> kDefinitions = {
      {"auto_increment_increment", {{1}}},
      {kAutocommit, {.choices = {1, 0}, .is_switch = true}},
      {"character_set_client", kCharset},
      {"character_set_connection", kCharset},
      {"character_set_database", {{"utf8mb4"}}},
      {"character_set_results", {{"utf8mb4", "utf8mb3", "utf8", std::monostate{}}}},
      {"character_set_server", {{"utf8mb4"}}},
      {kConnectionCollation, kCollation},
      {"collation_database", {{"utf8mb4_bin"}}},
      {"collation_server", {{"utf8mb4_bin"}}},
      {"enable_insert_strict", {.choices = {1}, .is_switch = true}},
      {kPartialUpdateVariable, kOffOrOn},
      {"init_connect", {{""}}},
      {"interactive_timeout", {{kWaitTimeout.count()}}},
      {"license", {{"Apache-2.0"}}},
      {"lower_case_table_names", {{0}}},
      {"max_allowed_packet", {{int64_t{kMaxStatementBytes}}}},
      {"net_read_timeout", {{kNetReadTimeout.count()}}},
      {"net_write_timeout", {{kNetWriteTimeout.count()}}},
      {kNewKeyBehaviorVariable, {{"APPEND", "ERROR"}}},
      {"performance_schema", kOff},
      {"query_cache_size", {{0}}},
      {"query_cache_type", {{"OFF"}}},
      {kShowHiddenColumnsVariable, kOffOrOn},
      {kSqlMode, {{std::string(kRequiredModes)}}},
      {"sql_select_limit", {{std::numeric_limits<int64_t>::max()}}},
      {"system_time_zone", {{"UTC"}}},
      {"time_zone", {{"UTC", "Etc/UTC", "GMT", "+00:00", "+0:00", "SYSTEM"}}},
      {"transaction_isolation", kIsolation},
      {"transaction_read_only", kOff},
      {"tx_isolation", kIsolation},
      {"tx_read_only", kOff},
      {"version", {{std::string(kServerVersion)}}},
      {"version_comment", {{"Thetis " THETIS_VERSION}}},
      {"wait_timeout", {{kWaitTimeout.count()}}},
  };
  return kDefinitions;
}

const std::pair<const std::string_view, Definition>& Find(std::string_view name) {
  const auto found = Definitions().find(name);
  if (found == Definitions().end()) {
    Fail(ErrorCode::kUnknownVariable, "Unknown system variable '{}'. SHOW VARIABLES lists them.",
         name);
  }
  return *found;
}

std::string ToText(const VariableValue& value, const Definition& definition) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    if (definition.is_switch && absl::EqualsIgnoreCase(*text, "true")) return "ON";
    if (definition.is_switch && absl::EqualsIgnoreCase(*text, "false")) return "OFF";
    return *text;
  }
  const auto* number = std::get_if<int64_t>(&value);
  if (number == nullptr) return "NULL";
  if (definition.is_switch && (*number == 0 || *number == 1)) return *number == 1 ? "ON" : "OFF";
  return std::to_string(*number);
}

VariableValue Choose(std::string_view name, const Definition& definition, std::string_view text) {
  std::vector<std::string> spellings;
  for (const VariableValue& choice : definition.choices) {
    spellings.push_back(ToText(choice, definition));
    if (absl::EqualsIgnoreCase(spellings.back(), text)) return choice;
  }
  Fail(ErrorCode::kUnsupported, "Setting {} to '{}' is not supported. It can be '{}'.", name,
       Excerpt(text), absl::StrJoin(spellings, "' or '"));
}

bool IsCaselessUtf8Collation(std::string_view name) {
  const std::string lower = absl::AsciiStrToLower(name);
  return lower.ends_with("_ci") && (lower.starts_with("utf8mb4_") ||
                                    lower.starts_with("utf8mb3_") || lower.starts_with("utf8_"));
}

// Thetis always follows every mode above, so a list may neither add another nor leave out one whose
// absence would ask for something.
std::string ChooseSqlMode(std::string_view text) {
  using Modes = std::set<std::string_view>;
  const std::string upper = absl::AsciiStrToUpper(text);
  const Modes modes = absl::StrSplit(upper, absl::ByAnyChar(", "), absl::SkipEmpty());
  const Modes required = absl::StrSplit(kRequiredModes, ',');
  Modes known = absl::StrSplit(kOptionalModes, ',');
  known.insert(required.begin(), required.end());
  if (!std::ranges::includes(modes, required) || !std::ranges::includes(known, modes)) {
    Fail(ErrorCode::kUnsupported,
         "Setting sql_mode to '{}' is not supported. It must have {} and may add {}.",
         Excerpt(text), kRequiredModes, kOptionalModes);
  }
  return absl::StrJoin(modes, ",");
}

}  // namespace

std::vector<std::string_view> Variables::Names() {
  std::vector<std::string_view> names;
  for (const auto& [name, definition] : Definitions()) names.push_back(name);
  return names;
}

const VariableValue& Variables::Get(std::string_view name) const {
  const auto found = changed_.find(name);
  return found != changed_.end() ? found->second : Find(name).second.choices.front();
}

std::string Variables::GetText(std::string_view name) const {
  return ToText(Get(name), Find(name).second);
}

bool Variables::IsOn(std::string_view name) const { return std::get<int64_t>(Get(name)) == 1; }

bool Variables::autocommit() const { return IsOn(kAutocommit); }

std::optional<std::string> Variables::Set(std::string_view name, const VariableValue& value) {
  const auto& [lasting_name, definition] = Find(name);
  const std::string text = ToText(value, definition);
  // Drivers ask for one as they connect, and would give up on an error.
  if (name == kConnectionCollation && IsCaselessUtf8Collation(text)) {
    return fmt::format(
        "The collation '{}' is not used: text is compared bytewise, as in Doris, so case matters. "
        "To ignore case, compare with lower().",
        Excerpt(text));
  }
  changed_.insert_or_assign(
      lasting_name, name == kSqlMode ? ChooseSqlMode(text) : Choose(name, definition, text));
  return std::nullopt;
}

void Variables::Reset(std::string_view name) { changed_.erase(Find(name).first); }

}  // namespace thetis
