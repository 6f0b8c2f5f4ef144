#include "types/cast.h"

#include <cmath>
#include <string>

#include "base/error.h"
#include "types/address.h"
#include "types/datetime.h"
#include "types/nested_cast.h"
#include "types/number.h"
#include "types/store.h"

namespace thetis {
namespace {

Conversion SetBoolean(Column& column, size_t row, bool is_zero, bool is_one, Fit fit) {
  if (fit == Fit::kExact && !is_zero && !is_one) return Conversion::kOutOfRange;
  column.values<int8_t>()[row] = is_zero ? 0 : 1;
  return Conversion::kOk;
}

// To an integer or DECIMAL column.
Conversion Rescale(Column& column, size_t row, Int128 unscaled, int scale, Fit fit) {
  const Type& type = column.type();
  if (scale < type.scale) {
    if (__builtin_mul_overflow(unscaled, PowerOfTen(type.scale - scale), &unscaled)) {
      return Conversion::kOutOfRange;
    }
  } else if (scale > type.scale) {
    const Int128 divisor = PowerOfTen(scale - type.scale);
    const Int128 remainder = unscaled % divisor;
    if (fit == Fit::kExact && remainder != 0) return Conversion::kInexact;
    unscaled /= divisor;
    if (!type.is_integer() && Magnitude(remainder) * 2 >= Magnitude(divisor)) {
      unscaled += remainder < 0 ? -1 : 1;
    }
  }
  return StoreUnscaled(column, row, unscaled);
}

// A number is a date or time by its digits, such as 20260301. Zeros after its point mean nothing.
Conversion SetMomentFromExact(Column& column, size_t row, Int128 unscaled, int scale, Fit fit) {
  for (; scale > 0 && unscaled % 10 == 0; --scale) unscaled /= 10;
  const NumberText text(unscaled, scale);
  return SetFromText(column, row, text.view(), fit);
}

template <typename Float>
Conversion SetFromFloating(Column& column, size_t row, Float value, Fit fit) {
  const Type& type = column.type();
  if (type.id == TypeId::kBoolean) return SetBoolean(column, row, value == 0, value == 1, fit);
  if (type.id == TypeId::kDouble) {
    column.values<double>()[row] = value;
    return Conversion::kOk;
  }
  if (type.id == TypeId::kFloat) {
    const auto narrow = static_cast<float>(value);
    if (std::isinf(narrow) && !std::isinf(value)) return Conversion::kOutOfRange;
    column.values<float>()[row] = narrow;
    return Conversion::kOk;
  }
  if (!type.is_text() && !std::isfinite(value)) return Conversion::kOutOfRange;
  if (type.is_integer()) {
    constexpr Float kLargeIntEnd = 0x1p127;
    if (value < -kLargeIntEnd || value >= kLargeIntEnd) return Conversion::kOutOfRange;
    if (fit == Fit::kExact && std::trunc(value) != value) return Conversion::kInexact;
    return StoreUnscaled(column, row, static_cast<Int128>(value));
  }
  // By the printed digits, so that 0.1 fits a DECIMAL(2,1).
  const NumberText text(value);
  return SetFromText(column, row, text.view(), fit);
}

Conversion CastByText(const Column& in, size_t in_row, Column& out, size_t out_row, Fit fit) {
  thread_local std::string text;
  text.clear();
  AppendText(in, in_row, text);
  return SetFromText(out, out_row, text, fit);
}

Conversion CastAddress(const Column& in, size_t in_row, Column& out, size_t out_row, Fit fit) {
  if (out.type().is_text()) return CastByText(in, in_row, out, out_row, fit);
  const UInt128 address = LoadAddress(in, in_row);
  StoreAddress(out, out_row, in.type() == out.type() ? address : MapToIpv6(address));
  return Conversion::kOk;
}

Conversion CastMoment(const Column& in, size_t in_row, Column& out, size_t out_row, Fit fit) {
  const Type& from = in.type();
  const bool from_date = from.id == TypeId::kDate;
  const int32_t days = from_date ? in.values<int32_t>()[in_row] : 0;
  const int64_t micros = from_date ? days * kMicrosPerDay : in.values<int64_t>()[in_row];
  if (out.type().is_temporal()) return StoreMoment(out, out_row, {.micros = micros}, fit);
  if (out.type().is_text()) return CastByText(in, in_row, out, out_row, fit);
  const Int128 number = from_date ? DateAsNumber(days) : DateTimeAsNumber(micros, from.scale);
  return SetFromExact(out, out_row, number, from.scale, fit);
}

}  // namespace

bool CanCast(const Type& from, const Type& to) {
  if (from.is_variant() || to.is_variant()) return false;
  if (from.is_sketch() || to.is_sketch()) return from == to;
  if (from.id == TypeId::kJson || to.id == TypeId::kJson) return false;
  if (from.is_text() || to.is_text()) return true;
  if (from.is_nested() || to.is_nested()) return CanCastNested(from, to);
  if (from.is_address() || to.is_address()) {
    return from.is_address() && (to == from || to.id == TypeId::kIpv6);
  }
  const bool has_boolean = from.id == TypeId::kBoolean || to.id == TypeId::kBoolean;
  return !has_boolean || (!from.is_temporal() && !to.is_temporal());
}

Conversion CastValue(const Column& in, size_t in_row, Column& out, size_t out_row, Fit fit) {
  const Type& from = in.type();
  if (!CanCast(from, out.type())) {
    Fail(ErrorCode::kInternal, "CastValue cannot turn a {} into a {}", from.ToString(),
         out.type().ToString());
  }
  if (in.IsNull(in_row)) {
    out.SetNull(out_row);
    return Conversion::kOk;
  }
  if (from.is_text()) return SetFromText(out, out_row, in.GetString(in_row), fit);
  if (from.is_sketch()) {
    out.SetString(out_row, in.GetString(in_row));
    return Conversion::kOk;
  }
  if (from.is_temporal()) return CastMoment(in, in_row, out, out_row, fit);
  if (from.is_address()) return CastAddress(in, in_row, out, out_row, fit);
  if (from.is_nested()) {
    return (out.type().is_text() ? CastByText : CastNested)(in, in_row, out, out_row, fit);
  }
  if (from.id == TypeId::kFloat) {
    return SetFromFloating(out, out_row, in.values<float>()[in_row], fit);
  }
  if (from.id == TypeId::kDouble) {
    return SetFromFloating(out, out_row, in.values<double>()[in_row], fit);
  }
  return SetFromExact(out, out_row, LoadUnscaled(in, in_row), from.scale, fit);
}

Conversion SetFromExact(Column& column, size_t row, Int128 unscaled, int scale, Fit fit) {
  const Type& type = column.type();
  if (type.is_integer() || type.id == TypeId::kDecimal) {
    return Rescale(column, row, unscaled, scale, fit);
  }
  if (type.id == TypeId::kDouble) {
    column.values<double>()[row] = ExactToFloating<double>(unscaled, scale);
    return Conversion::kOk;
  }
  if (type.id == TypeId::kFloat) {
    column.values<float>()[row] = ExactToFloating<float>(unscaled, scale);
    return Conversion::kOk;
  }
  if (type.id == TypeId::kBoolean) {
    return SetBoolean(column, row, unscaled == 0, unscaled == PowerOfTen(scale), fit);
  }
  if (type.is_temporal()) return SetMomentFromExact(column, row, unscaled, scale, fit);
  const NumberText text(unscaled, scale);
  return SetFromText(column, row, text.view(), fit);
}

Conversion SetFromDouble(Column& column, size_t row, double value, Fit fit) {
  return SetFromFloating(column, row, value, fit);
}

}  // namespace thetis
