#include "types/widening.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <string_view>

#include "types/nested_type.h"

namespace thetis {
namespace {

// The most bytes that a value prints as, for the types that may become text.
std::optional<size_t> PrintedBytes(const Type& type) {
  const size_t fraction = type.scale == 0 ? 0 : 1 + type.scale;
  if (type.is_floating()) return std::string_view("-1.7976931348623157e+308").size();
  if (type.is_numeric()) return 1 + std::max(1, IntegerDigits(type)) + fraction;
  if (type.id == TypeId::kDate) return std::string_view("9999-12-31").size();
  if (type.id == TypeId::kDateTime)
    return std::string_view("9999-12-31 23:59:59").size() + fraction;
  return std::nullopt;
}

bool FitsText(const Type& from, const Type& to) {
  if (from.is_text() && to.id < from.id) return false;
  const std::optional<size_t> bytes = from.is_text() ? from.length : PrintedBytes(from);
  return bytes && (to.id == TypeId::kString || *bytes <= to.length);
}

template <typename Float>
bool FitsFloating(const Type& from) {
  return from.is_integer() && IntegerDigits(from) <= std::numeric_limits<Float>::digits10;
}

bool CanWidenFields(const Type& from, const Type& to) {
  if (!HaveSameForm(from, to)) return false;
  if (to.id == TypeId::kMap && !KeepsSortKeys(FieldType(from, 0), FieldType(to, 0))) return false;
  return std::ranges::equal(*from.fields, *to.fields, [](const auto& narrow, const auto& wide) {
    return narrow.name == wide.name && CanWiden(narrow.type, wide.type);
  });
}

}  // namespace

int IntegerDigits(const Type& type) {
  switch (type.id) {
    case TypeId::kBoolean:
      return 1;
    case TypeId::kTinyInt:
      return 3;
    case TypeId::kSmallInt:
      return 5;
    case TypeId::kInt:
      return 10;
    case TypeId::kBigInt:
      return 19;
    case TypeId::kLargeInt:
      return 39;
    default:
      return type.precision - type.scale;
  }
}

bool CanWiden(const Type& from, const Type& to) {
  if (from == to) return true;
  if (to.is_text()) return FitsText(from, to);
  if (to.is_nested()) return CanWidenFields(from, to);
  if (to.is_integer()) return from.is_integer() && from.id < to.id;
  switch (to.id) {
    case TypeId::kDecimal:
      return from.is_numeric() && !from.is_floating() && from.scale <= to.scale &&
             IntegerDigits(from) <= IntegerDigits(to);
    case TypeId::kFloat:
      return FitsFloating<float>(from);
    case TypeId::kDouble:
      return from.id == TypeId::kFloat || FitsFloating<double>(from);
    case TypeId::kDateTime:
      return from.is_temporal() && from.scale <= to.scale;
    default:
      return false;
  }
}

bool KeepsStoredValues(const Type& from, const Type& to) {
  return from == to || (from.is_text() && to.is_text());
}

bool KeepsSortKeys(const Type& from, const Type& to) {
  if (KeepsStoredValues(from, to) || (from.is_integer() && to.is_integer())) return true;
  return from.id == to.id && (to.id == TypeId::kDateTime || from.scale == to.scale);
}

}  // namespace thetis
