#include "session/table_properties.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"
#include "session/partition_policy.h"
#include "session/variant_properties.h"

namespace thetis {
namespace {

constexpr const char* kReplicationNum = "replication_num";
constexpr const char* kReplicationAllocation = "replication_allocation";
constexpr uint32_t kMaxReplicas = 32'767;

// A property that takes one of a few values.
struct Choice {
  std::string_view key;
  std::string_view values;
};

constexpr std::string_view kOr = " or ";
constexpr std::string_view kBoolean = "true or false";
constexpr std::string_view kUnlimited = "9223372036854775807";

constexpr auto kChoices = std::to_array<Choice>({
    {kMergeOnWriteProperty, kBoolean},
    {kFlexibleUpdatesProperty, kBoolean},
    {kWithoutKeysProperty, kBoolean},
    {"disable_auto_compaction", kBoolean},
    {"store_row_column", kBoolean},
    // Doris's SHOW CREATE TABLE prints the rest. These are the values that are true of Thetis, and
    // the default settings of features that are off.
    {"storage_format", "V2 or V3"},
    {"inverted_index_storage_format", "V2 or V3"},
    {"storage_medium", "hdd or ssd"},
    {"compression", "ZSTD"},
    {"light_schema_change", "true"},
    {"compaction_policy", "size_based"},
    {"min_load_replica_num", "-1 or 1"},
    {"enable_single_replica_compaction", kBoolean},
    {"enable_mow_light_delete", "false"},
    {"in_memory", "false"},
    {"is_being_synced", "false"},
    {"binlog.enable", "false"},
    {"binlog.ttl_seconds", "86400"},
    {"binlog.max_bytes", kUnlimited},
    {"binlog.max_history_nums", kUnlimited},
    {"group_commit_mode", "off_mode"},
    {"group_commit_interval_ms", "10000"},
    {"group_commit_data_bytes", "134217728"},
});

std::string_view Choose(const Choice& choice, std::string_view value) {
  for (const std::string_view allowed : absl::StrSplit(choice.values, kOr)) {
    if (absl::EqualsIgnoreCase(value, allowed)) return allowed;
  }
  FailProperty(choice.key, value, choice.values);
}

// The sum of "tag.location.a: 2, tag.location.b: 1".
uint64_t CountAllocatedReplicas(std::string_view allocation) {
  uint64_t count = 0;
  for (const std::string_view entry : absl::StrSplit(allocation, ',')) {
    const size_t colon = entry.find(':');
    if (colon == std::string_view::npos ||
        !absl::StripLeadingAsciiWhitespace(entry).starts_with("tag.location.")) {
      FailProperty(kReplicationAllocation, allocation, "like 'tag.location.default: 1'");
    }
    count += ParseIntegerProperty(kReplicationAllocation, entry.substr(colon + 1), 1, kMaxReplicas);
  }
  return count;
}

// From "10G" or "512MB".
double ParseGibibytes(std::string_view text) {
  constexpr std::string_view kUnits = "KMGT";
  const std::string upper = absl::AsciiStrToUpper(text);
  const std::string_view size = absl::StripSuffix(upper, "B");
  uint32_t amount = 0;
  if (size.empty() || !kUnits.contains(size.back()) ||
      !absl::SimpleAtoi(size.substr(0, size.size() - 1), &amount) || amount == 0) {
    FailProperty(kPartitionSizeProperty, text, "a whole number and K, M, G or T, such as 10G");
  }
  return amount * std::pow(1024, static_cast<int>(kUnits.find(size.back()) - kUnits.find('G')));
}

bool IsSequenceProperty(std::string_view key) {
  return key == kSequenceColumnProperty || key == kSequenceTypeProperty;
}

}  // namespace

bool CheckReplicationProperty(std::string_view key, std::string_view value,
                              std::vector<std::string>& warnings) {
  if (key != kReplicationNum && key != kReplicationAllocation) return false;
  const uint64_t count = key == kReplicationNum ? ParseIntegerProperty(key, value, 1, kMaxReplicas)
                                                : CountAllocatedReplicas(value);
  if (count > 1) {
    warnings.push_back(
        fmt::format("{} asks for {} copies, but this server keeps one.", key, count));
  }
  return true;
}

Properties ReadTableProperties(std::span<const ast::Property> list,
                               std::vector<std::string>& warnings) {
  Properties properties = CollectProperties(list);
  Properties variant_defaults;
  for (auto& [key, value] : properties) {
    if (const auto* choice = std::ranges::find(kChoices, key, &Choice::key);
        choice != kChoices.end()) {
      value = Choose(*choice, value);
    } else if (key == kPartitionSizeProperty) {
      ParseGibibytes(value);
    } else if (IsVariantProperty(key)) {
      variant_defaults.emplace(key, value);
    } else if (!IsSequenceProperty(key) && !IsPartitionProperty(key) &&
               !CheckReplicationProperty(key, value, warnings)) {
      Fail(ErrorCode::kUnsupported, "Table property '{}' is not supported. Remove it.",
           Excerpt(key));
    }
  }
  // They must hold by themselves, even if every column overrides them.
  MakeVariantLayout(variant_defaults, {});
  return properties;
}

void CheckPropertiesApply(const TableSchema& schema) {
  for (const auto& [key, value] : schema.properties) {
    const bool needs_unique_key =
        IsSequenceProperty(key) ||
        ((key == kMergeOnWriteProperty || key == kFlexibleUpdatesProperty) && value == "true");
    if (needs_unique_key && schema.model != KeyModel::kUnique) {
      Fail(ErrorCode::kInvalidArgument, "Property '{}' is only for a UNIQUE KEY table.", key);
    }
    if (key == kPartitionSizeProperty && !schema.auto_buckets) {
      Fail(ErrorCode::kInvalidArgument, "Property '{}' is only for BUCKETS AUTO.", key);
    }
  }
}

void ChangeTableProperties(std::span<const ast::Property> list, TableSchema& schema,
                           std::vector<std::string>& warnings) {
  // Doris sets the copies of a partitioned table's future partitions under a prefix.
  std::vector<ast::Property> changes(list.begin(), list.end());
  for (ast::Property& change : changes) {
    if (change.key.starts_with("default.replication_")) change.key.erase(0, change.key.find('r'));
  }
  for (auto& [key, value] : ReadTableProperties(changes, warnings)) {
    if (IsSequenceProperty(key) || key == kWithoutKeysProperty) {
      Fail(ErrorCode::kUnsupported, "Property '{}' can be given only in CREATE TABLE.", key);
    }
    if (IsVariantProperty(key)) {
      Fail(ErrorCode::kUnsupported,
           "Property '{}' cannot be changed for a table. Use MODIFY COLUMN.", key);
    }
    if (key == kReplicationNum) schema.properties.erase(kReplicationAllocation);
    if (key == kReplicationAllocation) schema.properties.erase(kReplicationNum);
    schema.properties[key] = std::move(value);
  }
  CheckPropertiesApply(schema);
  if (schema.auto_buckets) schema.bucket_count = EstimateBucketCount(schema.properties);
}

bool IsEnabled(const Properties& properties, const std::string& key) {
  const auto found = properties.find(key);
  return found != properties.end() && found->second == "true";
}

// As in Doris, the estimate is of the input, which is taken to shrink to a fifth, and a bucket is
// meant to hold a GiB.
uint32_t EstimateBucketCount(const Properties& properties) {
  constexpr double kDefaultInputGibibytes = 10;
  constexpr double kInputGibibytesPerBucket = 5;
  constexpr double kMaxCount = 128;
  const auto estimate = properties.find(kPartitionSizeProperty);
  const double input =
      estimate == properties.end() ? kDefaultInputGibibytes : ParseGibibytes(estimate->second);
  return std::min(std::ceil(input / kInputGibibytesPerBucket), kMaxCount);
}

}  // namespace thetis
