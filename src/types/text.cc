#include "types/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

#include "base/error.h"
#include "types/address.h"
#include "types/datetime.h"
#include "types/nested_text.h"
#include "types/number.h"
#include "types/sketch.h"
#include "types/store.h"

namespace thetis {
namespace {

std::string_view TrimSpaces(std::string_view text) {
  while (!text.empty() && absl::ascii_isspace(text.front())) text.remove_prefix(1);
  while (!text.empty() && absl::ascii_isspace(text.back())) text.remove_suffix(1);
  return text;
}

Conversion SetText(Column& column, size_t row, std::string_view text, Fit fit) {
  const Type& type = column.type();
  if (fit == Fit::kExact && type.id != TypeId::kString && text.size() > type.length) {
    return Conversion::kTooLong;
  }
  column.SetString(row, text);
  return Conversion::kOk;
}

Conversion SetBoolean(Column& column, size_t row, std::string_view text) {
  const bool is_true = text == "1" || absl::EqualsIgnoreCase(text, "true");
  if (!is_true && text != "0" && !absl::EqualsIgnoreCase(text, "false")) {
    return Conversion::kMalformed;
  }
  column.values<int8_t>()[row] = is_true ? 1 : 0;
  return Conversion::kOk;
}

// A sketch has no text. Only the byte of an empty one passes, which is how a default is kept.
Conversion SetSketch(Column& column, size_t row, std::string_view text) {
  if (text != kEmptySketch) return Conversion::kMalformed;
  column.SetString(row, text);
  return Conversion::kOk;
}

Conversion SetDigits(Column& column, size_t row, std::string_view text, Fit fit) {
  const std::optional<NumberDigits> number = NumberDigits::Parse(text);
  return number ? StoreDigits(column, row, *number, fit) : Conversion::kMalformed;
}

Conversion SetInteger(Column& column, size_t row, std::string_view text, Fit fit) {
  const char* const end = text.data() + text.size();
  int64_t word = 0;
  const auto result = std::from_chars(text.data(), end, word);
  if (result.ec == std::errc() && result.ptr == end) return StoreUnscaled(column, row, word);
  // As in Doris, a cast to an integer takes no exponent.
  if (fit == Fit::kCast && text.find_first_of("eE") != std::string_view::npos) {
    return Conversion::kMalformed;
  }
  return SetDigits(column, row, text, fit);
}

template <typename Float>
Conversion SetFloating(Column& column, size_t row, std::string_view text) {
  const std::optional<Float> value = ParseFloating<Float>(text);
  if (!value) return Conversion::kMalformed;
  if (std::isinf(*value) && std::ranges::any_of(text, IsDigit)) return Conversion::kOutOfRange;
  column.values<Float>()[row] = *value;
  return Conversion::kOk;
}

Conversion SetMoment(Column& column, size_t row, std::string_view text, Fit fit) {
  const std::optional<Moment> moment = ParseMoment(text);
  return moment ? StoreMoment(column, row, *moment, fit) : Conversion::kMalformed;
}

Conversion SetAddress(Column& column, size_t row, std::string_view text) {
  const std::optional<UInt128> address = ParseAddress(text, column.type().id);
  if (!address) return Conversion::kMalformed;
  StoreAddress(column, row, *address);
  return Conversion::kOk;
}

std::string_view DescribeSpelling(const Type& type) {
  if (type.id == TypeId::kIpv4) return "four numbers up to 255, such as 192.168.0.1";
  if (type.id == TypeId::kIpv6) return "an address such as 2001:db8::1";
  if (type.id == TypeId::kBoolean) return "true, false, 1 or 0";
  if (type.is_sketch()) return DescribeSketchSource(type);
  if (type.id == TypeId::kDate) return "a day of the calendar, such as 2026-03-01";
  if (type.id == TypeId::kDateTime) return "a day and time, such as 2026-03-01 12:30:00";
  return type.is_integer() ? "a whole number, such as -12" : "a number, such as -12.5";
}

std::string DescribeRange(const Type& type) {
  const auto between = [](const NumberText& min, const NumberText& max) {
    return fmt::format("{} to {}", min.view(), max.view());
  };
  const auto around_zero = [&](auto max) { return between(NumberText(-max), NumberText(max)); };
  if (type.id == TypeId::kBoolean) return "0 or 1";
  if (type.is_temporal()) return "the years 0000 to 9999";
  if (type.id == TypeId::kFloat) return around_zero(std::numeric_limits<float>::max());
  if (type.id == TypeId::kDouble) return around_zero(std::numeric_limits<double>::max());
  if (type.id == TypeId::kDecimal) {
    const Int128 max = PowerOfTen(type.precision) - 1;
    return between({-max, type.scale}, {max, type.scale});
  }
  const auto max = static_cast<Int128>((UInt128{1} << ((WidthOf(type.physical()) * 8) - 1)) - 1);
  return between({-max - 1, 0}, {max, 0});
}

std::string DescribeDetail(const Type& type) {
  if (type.id == TypeId::kDate) return "no time of day";
  if (type.scale == 0) return type.is_temporal() ? "whole seconds only" : "whole numbers only";
  return fmt::format("{} digit{} after the point", type.scale, type.scale == 1 ? "" : "s");
}

}  // namespace

Conversion SetFromText(Column& column, size_t row, std::string_view text, Fit fit) {
  if (column.type().is_text()) return SetText(column, row, text, fit);
  text = TrimSpaces(text);
  if (column.type().is_integer()) return SetInteger(column, row, text, fit);
  switch (column.type().id) {
    case TypeId::kBoolean:
      return SetBoolean(column, row, text);
    case TypeId::kBitmap:
    case TypeId::kHll:
      return SetSketch(column, row, text);
    case TypeId::kFloat:
      return SetFloating<float>(column, row, text);
    case TypeId::kDouble:
      return SetFloating<double>(column, row, text);
    case TypeId::kDecimal:
      return SetDigits(column, row, text, fit);
    case TypeId::kDate:
    case TypeId::kDateTime:
      return SetMoment(column, row, text, fit);
    case TypeId::kIpv4:
    case TypeId::kIpv6:
      return SetAddress(column, row, text);
    case TypeId::kArray:
    case TypeId::kMap:
    case TypeId::kStruct:
      return SetNestedFromText(column, row, text, fit);
    default:
      Fail(ErrorCode::kInternal, "SetFromText cannot parse a {}", column.type().ToString());
  }
}

std::string DescribeFailure(Conversion failure, std::string_view text, const Type& type) {
  if (type.is_nested()) return DescribeNestedFailure(text, type);
  const std::string value = Excerpt(text);
  const std::string name =
      type.id == TypeId::kString ? "STRING" : absl::AsciiStrToUpper(type.ToString());
  switch (failure) {
    case Conversion::kMalformed:
      return fmt::format("\"{}\" is not a valid {} (expected {})", value, name,
                         DescribeSpelling(type));
    case Conversion::kOutOfRange:
      return fmt::format("{} is out of range for {} ({})", value, name, DescribeRange(type));
    case Conversion::kInexact:
      return fmt::format("{} does not fit {} exactly (it holds {})", value, name,
                         DescribeDetail(type));
    case Conversion::kTooLong:
      return fmt::format("\"{}\" is too long for {} ({} bytes, at most {})", value, name,
                         text.size(), type.length);
    case Conversion::kOk:
      break;
  }
  Fail(ErrorCode::kInternal, "DescribeFailure was given a conversion that succeeded");
}

void AppendText(const Column& column, size_t row, std::string& out) {
  const auto append = [&](const NumberText& number) { out += number.view(); };
  const Type& type = column.type();
  switch (type.id) {
    case TypeId::kFloat:
      append(NumberText(column.values<float>()[row]));
      break;
    case TypeId::kDouble:
      append(NumberText(column.values<double>()[row]));
      break;
    case TypeId::kDate:
      AppendDate(column.values<int32_t>()[row], out);
      break;
    case TypeId::kDateTime:
      AppendDateTime(column.values<int64_t>()[row], type.scale, out);
      break;
    case TypeId::kChar:
    case TypeId::kVarchar:
    case TypeId::kString:
      out += column.GetString(row);
      break;
    case TypeId::kIpv4:
    case TypeId::kIpv6:
      AppendAddress(LoadAddress(column, row), type.id, out);
      break;
    case TypeId::kArray:
    case TypeId::kMap:
    case TypeId::kStruct:
      AppendNestedText(column, row, out);
      break;
    case TypeId::kVariant:
    case TypeId::kJson:
    case TypeId::kBitmap:
    case TypeId::kHll:
      Fail(ErrorCode::kInternal, "AppendText cannot print a {}", type.ToString());
    default:
      append(NumberText(LoadUnscaled(column, row), type.scale));
  }
}

}  // namespace thetis
