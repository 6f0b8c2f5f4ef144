#include "types/datetime.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "types/number.h"

namespace thetis {
namespace {

namespace chrono = std::chrono;

struct CivilTime {
  unsigned year = 0;
  unsigned month = 0;
  unsigned day = 0;
  unsigned hour = 0;
  unsigned minute = 0;
  unsigned second = 0;
  unsigned micros = 0;
};

CivilTime ToCivil(int64_t micros) {
  const chrono::sys_time<chrono::microseconds> time{chrono::microseconds(micros)};
  const auto midnight = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(midnight);
  const chrono::hh_mm_ss clock(time - midnight);
  return {.year = static_cast<unsigned>(int{date.year()}),
          .month = unsigned{date.month()},
          .day = unsigned{date.day()},
          .hour = static_cast<unsigned>(clock.hours().count()),
          .minute = static_cast<unsigned>(clock.minutes().count()),
          .second = static_cast<unsigned>(clock.seconds().count()),
          .micros = static_cast<unsigned>(clock.subseconds().count())};
}

std::optional<int64_t> ToMicros(const CivilTime& civil) {
  const chrono::year_month_day date(chrono::year(static_cast<int>(civil.year)),
                                    chrono::month(civil.month), chrono::day(civil.day));
  if (!date.ok() || civil.hour > 23 || civil.minute > 59 || civil.second > 59) return std::nullopt;
  const auto time = chrono::sys_days(date) + chrono::hours(civil.hour) +
                    chrono::minutes(civil.minute) + chrono::seconds(civil.second) +
                    chrono::microseconds(civil.micros);
  return time.time_since_epoch().count();
}

// Reads one moment. After a mistake it carries on harmlessly, and reports it at the end.
class MomentParser {
 public:
  explicit MomentParser(std::string_view text) : rest_(text) {}

  std::optional<Moment> Parse() {
    const bool starts_with_year = rest_.size() > 2 && IsDigit(rest_[2]);
    bool compact = false;
    if (starts_with_year) {
      civil_.year = Number(4, 4);
      compact = AtDigit();
      ReadMonthAndDay(compact);
    } else {
      ReadNamedDate();
    }
    if (!rest_.empty()) {
      // Web servers' logs have a colon here.
      if (!Take('T') && !Take(' ') && !compact && (starts_with_year || !Take(':'))) {
        return std::nullopt;
      }
      ReadTime();
      if (rest_.ends_with('M') || rest_.ends_with('m')) ReadHalfOfDay();
    }
    const int64_t zone_seconds = rest_.empty() ? 0 : ReadZone();
    if (malformed_ || !rest_.empty()) return std::nullopt;
    const std::optional<int64_t> micros = ToMicros(civil_);
    if (!micros) return std::nullopt;
    return Moment{.micros = *micros - (zone_seconds * kMicrosPerSecond), .excess = excess_};
  }

 private:
  bool AtDigit() const { return !rest_.empty() && IsDigit(rest_.front()); }

  unsigned TakeDigit() {
    const unsigned digit = rest_.front() - '0';
    rest_.remove_prefix(1);
    return digit;
  }

  bool Take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  [[gnu::always_inline]] unsigned Number(int min_digits, int max_digits) {
    unsigned value = 0;
    int digits = 0;
    for (; digits < max_digits && AtDigit(); ++digits) value = (value * 10) + TakeDigit();
    malformed_ |= digits < min_digits;
    return value;
  }

  // The next character if it is one of `choices`, and else the first of those.
  char SeparatorAmong(std::string_view choices) const {
    return !rest_.empty() && std::ranges::contains(choices, rest_.front()) ? rest_.front()
                                                                           : choices.front();
  }

  void ReadMonthAndDay(bool compact) {
    if (compact) {
      civil_.month = Number(2, 2);
      civil_.day = Number(2, 2);
      return;
    }
    const char separator = SeparatorAmong("-/.");
    malformed_ |= !Take(separator);
    civil_.month = Number(1, 2);
    malformed_ |= !Take(separator);
    civil_.day = Number(1, 2);
  }

  // 1 Mar 2026, or March 1, 2026.
  void ReadNamedDate() {
    char separator = ' ';
    if (AtDigit()) {
      civil_.day = Number(1, 2);
      separator = SeparatorAmong(" -/");
      malformed_ |= !Take(separator);
      ReadMonthName();
    } else {
      ReadMonthName();
      malformed_ |= !Take(separator);
      civil_.day = Number(1, 2);
      Take(',');
    }
    malformed_ |= !Take(separator);
    civil_.year = Number(4, 4);
  }

  // In English, whole or cut to three letters or more.
  void ReadMonthName() {
    static constexpr auto kNames = std::to_array<std::string_view>(
        {"January", "February", "March", "April", "May", "June", "July", "August", "September",
         "October", "November", "December"});
    const std::string_view word(rest_.begin(),
                                std::ranges::find_if_not(rest_, absl::ascii_isalpha));
    rest_.remove_prefix(word.size());
    const auto* const name = std::ranges::find_if(
        kNames, [&](std::string_view whole) { return absl::StartsWithIgnoreCase(whole, word); });
    malformed_ |= word.size() < 3 || name == kNames.end();
    civil_.month = name - kNames.begin() + 1;
  }

  void ReadHalfOfDay() {
    Take(' ');
    const bool is_afternoon = absl::EqualsIgnoreCase(rest_, "PM");
    malformed_ |= !is_afternoon && !absl::EqualsIgnoreCase(rest_, "AM");
    malformed_ |= civil_.hour < 1 || civil_.hour > 12;
    civil_.hour = (civil_.hour % 12) + (is_afternoon ? 12 : 0);
    rest_ = {};
  }

  void ReadTime() {
    civil_.hour = Number(1, 2);
    if (Take(':')) {
      civil_.minute = Number(1, 2);
      if (!Take(':')) return;
      civil_.second = Number(1, 2);
    } else {
      civil_.minute = Number(2, 2);
      civil_.second = Number(2, 2);
    }
    if (Take('.')) ReadFraction();
  }

  void ReadFraction() {
    const size_t size_before = rest_.size();
    const unsigned fraction = Number(1, kMaxDateTimeScale);
    const size_t missing_digits = kMaxDateTimeScale - (size_before - rest_.size());
    civil_.micros = fraction * kPowersOfTen<unsigned, kMaxDateTimeScale>[missing_digits];
    excess_ = static_cast<int>(Number(0, 1));
    while (AtDigit()) {
      if (TakeDigit() != 0) excess_ = std::max(excess_, 1);
    }
  }

  // Returns the seconds east of UTC.
  int64_t ReadZone() {
    constexpr int64_t kMaxZoneMinutes = int64_t{14} * 60;
    Take(' ');
    if (rest_ == "Z" || rest_ == "UTC") {
      rest_ = {};
      return 0;
    }
    const bool west = Take('-');
    malformed_ |= !west && !Take('+');
    const int64_t hours = Number(2, 2);
    const int64_t minutes = Take(':') || AtDigit() ? Number(2, 2) : 0;
    const int64_t total_minutes = (hours * 60) + minutes;
    malformed_ |= minutes > 59 || total_minutes > kMaxZoneMinutes;
    return (west ? -total_minutes : total_minutes) * 60;
  }

  std::string_view rest_;
  CivilTime civil_;
  int excess_ = 0;
  bool malformed_ = false;
};

void WriteTwoDigits(unsigned value, char* out) {
  out[0] = static_cast<char>('0' + (value / 10));
  out[1] = static_cast<char>('0' + (value % 10));
}

// Prints the first `size` characters of the full form.
void AppendCivil(const CivilTime& civil, size_t size, std::string& out) {
  auto text = std::to_array("YYYY-MM-DD hh:mm:ss.ffffff");
  WriteTwoDigits(civil.year / 100, text.data());
  WriteTwoDigits(civil.year % 100, &text[2]);
  WriteTwoDigits(civil.month, &text[5]);
  WriteTwoDigits(civil.day, &text[8]);
  WriteTwoDigits(civil.hour, &text[11]);
  WriteTwoDigits(civil.minute, &text[14]);
  WriteTwoDigits(civil.second, &text[17]);
  WriteTwoDigits(civil.micros / 10'000, &text[20]);
  WriteTwoDigits(civil.micros / 100 % 100, &text[22]);
  WriteTwoDigits(civil.micros % 100, &text[24]);
  out.append(text.data(), size);
}

int64_t JoinPairs(int64_t high, int64_t middle, int64_t low) {
  return (high * 10'000) + (middle * 100) + low;
}

}  // namespace

std::optional<Moment> ParseMoment(std::string_view text) { return MomentParser(text).Parse(); }

void AppendDate(int32_t days, std::string& out) {
  AppendCivil(ToCivil(days * kMicrosPerDay), std::string_view("YYYY-MM-DD").size(), out);
}

void AppendDateTime(int64_t micros, int scale, std::string& out) {
  constexpr size_t kWholeSize = std::string_view("YYYY-MM-DD hh:mm:ss").size();
  AppendCivil(ToCivil(micros), scale == 0 ? kWholeSize : kWholeSize + 1 + scale, out);
}

int64_t DateAsNumber(int32_t days) {
  const CivilTime civil = ToCivil(days * kMicrosPerDay);
  return JoinPairs(civil.year, civil.month, civil.day);
}

Int128 DateTimeAsNumber(int64_t micros, int scale) {
  const CivilTime civil = ToCivil(micros);
  const int64_t whole = (JoinPairs(civil.year, civil.month, civil.day) * 1'000'000) +
                        JoinPairs(civil.hour, civil.minute, civil.second);
  return (whole * PowerOfTen(scale)) + (civil.micros / PowerOfTen(kMaxDateTimeScale - scale));
}

}  // namespace thetis
