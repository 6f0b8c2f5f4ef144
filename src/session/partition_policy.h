#pragma once

#include <absl/time/civil_time.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/schema.h"
#include "table/period.h"

// The properties by which a table's partitions come and go with time.
namespace thetis {

// The dynamic_partition.* properties. Periods are numbered from the present one, which is 0.
struct DynamicRule {
  struct Span {
    absl::CivilSecond first;
    absl::CivilSecond last;
  };

  // The time on the clocks of the rule's zone.
  absl::CivilSecond LocalTime(std::chrono::sys_seconds now) const;

  bool is_enabled = true;
  Period period = Period::kDay;
  int first_day = 1;  // Of a week or a month.
  std::optional<int32_t> first_kept;
  int32_t first_made = 0;
  int32_t last_made = 0;
  std::string prefix;
  std::optional<uint32_t> bucket_count;
  // Partitions that touch one are never dropped.
  std::vector<Span> reserved;
  // A named zone, or else an offset from UTC.
  const std::chrono::time_zone* zone = nullptr;
  std::chrono::seconds zone_offset{};
};

struct PartitionPolicy {
  bool is_dynamic() const { return dynamic && dynamic->is_enabled; }
  bool is_active() const { return is_dynamic() || retention_count; }

  std::optional<DynamicRule> dynamic;
  // How many partitions that ended in the past an AUTO RANGE table keeps.
  std::optional<uint32_t> retention_count;
};

inline constexpr std::string_view kDynamicPartitionPrefix = "dynamic_partition.";

// Whether ReadPartitionPolicy is the one to check a table's property.
bool IsPartitionProperty(std::string_view key);

// Fails if the properties are wrong, or do not suit the schema's partitioning.
PartitionPolicy ReadPartitionPolicy(const TableSchema& schema, std::vector<std::string>& warnings);
// For a schema that has been checked.
PartitionPolicy PartitionPolicyOf(const TableSchema& schema);

}  // namespace thetis
