#include "table/period.h"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include <array>
#include <chrono>
#include <utility>

#include "base/error.h"
#include "types/datetime.h"

namespace thetis {
namespace {

// In the order of Period.
constexpr std::array kNames = {"second", "minute", "hour",    "day",
                               "week",   "month",  "quarter", "year"};
constexpr int64_t kSecondsPerDay = kMicrosPerDay / kMicrosPerSecond;
constexpr absl::CivilSecond kEpoch(1970);

absl::CivilSecond AddMonths(absl::CivilSecond time, int64_t count) {
  return absl::CivilSecond(time.year(), time.month() + count, time.day(), time.hour(),
                           time.minute(), time.second());
}

// The last such weekday that is not after `day`.
absl::CivilDay StartOfWeek(absl::CivilDay day, absl::Weekday week_start) {
  return absl::PrevWeekday(day + 1, week_start);
}

}  // namespace

std::optional<Period> FindPeriod(std::string_view name) {
  for (size_t i = 0; i < kNames.size(); ++i) {
    if (absl::EqualsIgnoreCase(name, kNames[i])) return static_cast<Period>(i);
  }
  return std::nullopt;
}

void CheckPeriodFits(Period period, const ColumnSchema& column) {
  if (column.type.id == TypeId::kDate && period < Period::kDay) {
    Fail(ErrorCode::kInvalidArgument,
         "Column '{}' is a DATE, so it cannot be partitioned by the {}. Use days, or a DATETIME.",
         column.name, kNames[std::to_underlying(period)]);
  }
}

absl::CivilSecond StartOfPeriod(absl::CivilSecond time, Period period, int first_day) {
  switch (period) {
    case Period::kSecond:
      return time;
    case Period::kMinute:
      return absl::CivilMinute(time);
    case Period::kHour:
      return absl::CivilHour(time);
    case Period::kDay:
      return absl::CivilDay(time);
    case Period::kWeek:
      return StartOfWeek(absl::CivilDay(time), static_cast<absl::Weekday>(first_day - 1));
    case Period::kMonth:
      return absl::CivilDay(time.year(), time.month() - (time.day() < first_day ? 1 : 0),
                            first_day);
    case Period::kQuarter:
      return absl::CivilMonth(time) - ((time.month() - 1) % 3);
    case Period::kYear:
      return absl::CivilYear(time);
  }
  std::unreachable();
}

absl::CivilSecond AddPeriods(absl::CivilSecond time, Period period, int64_t count) {
  switch (period) {
    case Period::kSecond:
      return time + count;
    case Period::kMinute:
      return time + (count * 60);
    case Period::kHour:
      return time + (count * 60 * 60);
    case Period::kDay:
      return time + (count * kSecondsPerDay);
    case Period::kWeek:
      return time + (count * 7 * kSecondsPerDay);
    case Period::kMonth:
      return AddMonths(time, count);
    case Period::kQuarter:
      return AddMonths(time, count * 3);
    case Period::kYear:
      return AddMonths(time, count * 12);
  }
  std::unreachable();
}

std::string PeriodLabel(absl::CivilSecond start, Period period, absl::Weekday week_start) {
  std::string digits = fmt::format("{:04}{:02}{:02}{:02}{:02}{:02}", start.year(), start.month(),
                                   start.day(), start.hour(), start.minute(), start.second());
  switch (period) {
    case Period::kYear:
      return digits.substr(0, 4);
    case Period::kMonth:
      return digits.substr(0, 6);
    case Period::kWeek: {
      const int64_t days = absl::CivilDay(start) - StartOfWeek(absl::CivilYear(start), week_start);
      return fmt::format("{:04}_{:02}", start.year(), (days / 7) + 1);
    }
    case Period::kDay:
      return digits.substr(0, 8);
    case Period::kHour:
      return digits.substr(0, 10);
    default:
      return digits;
  }
}

BoundValue BoundAt(absl::CivilSecond time, const Type& type) {
  if (time.year() > 9999) return {.kind = BoundValue::Kind::kMax};
  const Int128 micros = time.year() < 0 ? kMinMicros : (time - kEpoch) * kMicrosPerSecond;
  return {.kind = BoundValue::Kind::kValue,
          .value = type.id == TypeId::kDate ? micros / kMicrosPerDay : micros};
}

absl::CivilSecond TimeOf(const BoundValue& bound, const Type& type) {
  const auto value = static_cast<int64_t>(std::get<Int128>(bound.value));
  if (type.id == TypeId::kDate) return absl::CivilDay(kEpoch) + value;
  return kEpoch +
         std::chrono::floor<std::chrono::seconds>(std::chrono::microseconds(value)).count();
}

}  // namespace thetis
