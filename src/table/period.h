#pragma once

#include <absl/time/civil_time.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "catalog/partition_bounds.h"
#include "catalog/schema.h"

// The periods of the calendar that partitions are made for.
namespace thetis {

enum class Period : uint8_t { kSecond, kMinute, kHour, kDay, kWeek, kMonth, kQuarter, kYear };

// From a name such as "day", in any case.
std::optional<Period> FindPeriod(std::string_view name);

// Fails with kInvalidArgument if the period is shorter than what the column tells apart.
void CheckPeriodFits(Period period, const ColumnSchema& column);

// Weeks start on weekday `first_day`, where Monday is 1, and months on that day, up to 28.
absl::CivilSecond StartOfPeriod(absl::CivilSecond time, Period period, int first_day = 1);
// For months and longer periods, `time` must be on day 28 or before.
absl::CivilSecond AddPeriods(absl::CivilSecond time, Period period, int64_t count);

// The end of a partition's name: 2026, 202603, 2026_10 for a week, 20260301, 2026030112, or else
// 20260301123000. Week 1 holds January 1, and the next starts on `week_start`.
std::string PeriodLabel(absl::CivilSecond start, Period period, absl::Weekday week_start = {});

// These convert values of a DATE or DATETIME. A time before all values gives the lowest, and one
// after them MAXVALUE.
BoundValue BoundAt(absl::CivilSecond time, const Type& type);
absl::CivilSecond TimeOf(const BoundValue& bound, const Type& type);

}  // namespace thetis
