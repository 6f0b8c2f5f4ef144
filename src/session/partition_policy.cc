#include "session/partition_policy.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/error.h"
#include "session/properties.h"
#include "session/table_properties.h"
#include "table/partition_key.h"
#include "table/row_selection.h"
#include "types/datetime.h"

namespace thetis {
namespace {

constexpr const char* kRetentionCount = "partition.retention_count";
constexpr int32_t kMaxPeriods = kMaxPartitions;
constexpr size_t kMaxPrefixBytes = 64;

std::optional<absl::CivilSecond> ParseTime(std::string_view text) {
  const std::optional<Moment> moment = ParseMoment(absl::StripAsciiWhitespace(text));
  if (!moment) return std::nullopt;
  return absl::CivilSecond(1970) + (moment->micros / kMicrosPerSecond);
}

// Reads the dynamic_partition.* properties, taking each out as it goes.
class RuleReader {
 public:
  explicit RuleReader(Properties properties) : properties_(std::move(properties)) {}

  DynamicRule Read(std::vector<std::string>& warnings) {
    if (Take("enable")) rule_.is_enabled = ParseBooleanProperty(key_, value_);
    ReadPeriod();
    ReadWindow();
    ReadPrefix();
    if (Take("buckets")) rule_.bucket_count = Number(1, kMaxBuckets);
    if (Take("reserved_history_periods") && value_ != "NULL") ReadReserved();
    if (Take("time_zone")) ReadZone();
    for (const auto& [key, value] : properties_) {
      const std::string_view name = absl::StripPrefix(key, kDynamicPartitionPrefix);
      // Doris prints these two for a table that uses neither.
      const bool is_off = (name == "hot_partition_num" && value == "0") ||
                          (name == "storage_policy" && value.empty());
      if (!is_off && !CheckReplicationProperty(name, value, warnings)) {
        Fail(ErrorCode::kUnsupported, "Table property '{}' is not supported. Remove it.",
             Excerpt(key));
      }
    }
    return std::move(rule_);
  }

 private:
  // Makes a property the current one, if it is there.
  bool Take(std::string_view name) {
    key_ = fmt::format("{}{}", kDynamicPartitionPrefix, name);
    const auto node = properties_.extract(key_);
    if (node) value_ = node.mapped();
    return !node.empty();
  }

  void Require(std::string_view name) {
    if (!Take(name)) Fail(ErrorCode::kInvalidArgument, "Dynamic partitions need '{}'.", key_);
  }

  int32_t Number(int32_t min, int32_t max) const {
    int32_t number = 0;
    if (!absl::SimpleAtoi(value_, &number) || number < min || number > max) {
      FailProperty(key_, value_, fmt::format("a whole number from {} to {}", min, max));
    }
    return number;
  }

  void ReadPeriod() {
    Require("time_unit");
    const std::optional<Period> period = FindPeriod(value_);
    if (!period || *period < Period::kHour || *period == Period::kQuarter) {
      FailProperty(key_, value_, "HOUR, DAY, WEEK, MONTH or YEAR");
    }
    rule_.period = *period;
    const int weekday = Take("start_day_of_week") ? Number(1, 7) : 1;
    const int day = Take("start_day_of_month") ? Number(1, 28) : 1;
    rule_.first_day = *period == Period::kWeek ? weekday : day;
  }

  // Doris writes INT32_MIN for no start, and -1 for no number of past partitions.
  void ReadWindow() {
    Require("end");
    rule_.last_made = Number(0, kMaxPeriods - 1);
    const int32_t start = Take("start") ? Number(INT32_MIN, 0) : INT32_MIN;
    if (start != INT32_MIN) rule_.first_kept = start;
    const int32_t past_count = Take("history_partition_num") ? Number(-1, INT32_MAX) : -1;
    if (!Take("create_history_partition") || !ParseBooleanProperty(key_, value_)) return;
    rule_.first_made = past_count == -1 ? start : std::max(start, -past_count);
    if (rule_.first_made <= rule_.last_made - kMaxPeriods) {
      Fail(ErrorCode::kInvalidArgument,
           "With '{}', set 'dynamic_partition.start' or 'dynamic_partition.history_partition_num' "
           "so that there are at most {} partitions.",
           key_, kMaxPeriods);
    }
  }

  void ReadPrefix() {
    Require("prefix");
    const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; };
    if (!absl::ascii_isalpha(value_[0]) || !std::ranges::all_of(value_, is_plain) ||
        value_.size() > kMaxPrefixBytes) {
      FailProperty(key_, value_,
                   fmt::format("up to {} letters, digits, '_' and '-', with a letter first",
                               kMaxPrefixBytes));
    }
    rule_.prefix = value_;
  }

  void ReadReserved() {
    const std::vector<std::string_view> parts = absl::StrSplit(value_, ',');
    for (size_t i = 0; i < parts.size(); i += 2) {
      std::string_view open = absl::StripAsciiWhitespace(parts[i]);
      std::string_view close = i + 1 < parts.size() ? absl::StripAsciiWhitespace(parts[i + 1]) : "";
      const bool has_brackets = absl::ConsumePrefix(&open, "[") && absl::ConsumeSuffix(&close, "]");
      const std::optional<absl::CivilSecond> first = ParseTime(open);
      const std::optional<absl::CivilSecond> last = ParseTime(close);
      if (!has_brackets || !first || !last || *first > *last) {
        FailProperty(key_, value_, "like '[2026-01-01,2026-01-31],[2026-06-01,2026-06-30]'");
      }
      rule_.reserved.push_back({.first = *first, .last = *last});
    }
  }

  void ReadZone() {
    constexpr std::string_view kExpected = "a zone such as 'Asia/Shanghai' or '+08:00'";
    if (value_.starts_with('+') || value_.starts_with('-')) {
      const std::optional<Moment> epoch = ParseMoment("1970-01-01 00:00:00" + value_);
      if (!epoch) FailProperty(key_, value_, kExpected);
      rule_.zone_offset = std::chrono::seconds(-epoch->micros / kMicrosPerSecond);
      return;
    }
    try {
      rule_.zone = std::chrono::locate_zone(value_);
    } catch (const std::runtime_error&) {
      FailProperty(key_, value_, kExpected);
    }
  }

  Properties properties_;
  std::string key_;
  std::string value_;
  DynamicRule rule_;
};

std::optional<DynamicRule> ReadDynamicRule(const TableSchema& schema,
                                           std::vector<std::string>& warnings) {
  Properties properties;
  for (const auto& property : schema.properties) {
    if (property.first.starts_with(kDynamicPartitionPrefix)) properties.insert(property);
  }
  if (properties.empty()) return std::nullopt;
  // Being switched off needs no rule.
  if (const auto& [key, value] = *properties.begin(); properties.size() == 1 &&
                                                      key == "dynamic_partition.enable" &&
                                                      !ParseBooleanProperty(key, value)) {
    return std::nullopt;
  }
  const Partitioning& partitioning = schema.partitioning;
  if (partitioning.kind != Partitioning::Kind::kRange || partitioning.columns.size() != 1 ||
      !PartitionColumn(schema, 0).type.is_temporal()) {
    Fail(ErrorCode::kInvalidArgument,
         "Dynamic partitions need PARTITION BY RANGE on one DATE or DATETIME column.");
  }
  DynamicRule rule = RuleReader(std::move(properties)).Read(warnings);
  CheckPeriodFits(rule.period, PartitionColumn(schema, 0));
  if (rule.is_enabled && partitioning.is_auto &&
      FindPeriod(partitioning.auto_unit) != rule.period) {
    Fail(ErrorCode::kInvalidArgument,
         "'dynamic_partition.time_unit' must be the unit of the table's date_trunc, '{}'.",
         partitioning.auto_unit);
  }
  return rule;
}

}  // namespace

absl::CivilSecond DynamicRule::LocalTime(std::chrono::sys_seconds now) const {
  const std::chrono::seconds offset = zone != nullptr ? zone->get_info(now).offset : zone_offset;
  return absl::CivilSecond(1970) + (now + offset).time_since_epoch().count();
}

bool IsPartitionProperty(std::string_view key) {
  return key.starts_with(kDynamicPartitionPrefix) || key == kRetentionCount;
}

PartitionPolicy ReadPartitionPolicy(const TableSchema& schema, std::vector<std::string>& warnings) {
  PartitionPolicy policy{.dynamic = ReadDynamicRule(schema, warnings)};
  const auto retention = schema.properties.find(kRetentionCount);
  if (retention == schema.properties.end() || retention->second == "-1") return policy;
  policy.retention_count = ParseIntegerProperty(kRetentionCount, retention->second, 1, INT32_MAX);
  if (schema.partitioning.auto_unit.empty() || policy.is_dynamic()) {
    Fail(ErrorCode::kInvalidArgument,
         "'{}' is only for a table with AUTO RANGE partitions and no dynamic ones.",
         kRetentionCount);
  }
  return policy;
}

PartitionPolicy PartitionPolicyOf(const TableSchema& schema) {
  std::vector<std::string> warnings;
  return ReadPartitionPolicy(schema, warnings);
}

}  // namespace thetis
