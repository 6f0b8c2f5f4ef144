#include "query/lowering/arithmetic.h"

#include <algorithm>
#include <array>
#include <string>

#include "query/kernels/number_kernels.h"
#include "query/kernels/time_kernels.h"
#include "query/lowering/coercion.h"
#include "types/datetime.h"
#include "types/widening.h"

namespace thetis::query {
namespace {

using Op = ast::Binary::Op;

int Digits(const Type& type) { return IntegerDigits(type) + type.scale; }

Term Apply(const std::string& op, Term left, Term right, const Type& type) {
  return NativeCall(op, TermList(Coerce(std::move(left), type), Coerce(std::move(right), type)),
                    type);
}

Term MultiplyDecimals(Term left, Term right) {
  constexpr int kMinKeptScale = 6;
  constexpr int kWordDigits = 18;
  const int precision = Digits(left.type) + Digits(right.type);
  const int scale = left.type.scale + right.type.scale;
  if (precision > kMaxDecimalPrecision) {
    const int room = std::max(kMaxDecimalPrecision - (precision - scale), kMinKeptScale);
    return KernelCall(kMultiplyDecimals, TermList(std::move(left), std::move(right)),
                      Decimal(precision, std::min(scale, room)));
  }
  Type left_type = Decimal(Digits(left.type), left.type.scale);
  const Type right_type = Decimal(Digits(right.type), right.type.scale);
  // Given two operands that fit a word, the executor would keep their product in one.
  if (precision > kWordDigits &&
      std::max(left_type.precision, right_type.precision) <= kWordDigits) {
    left_type.precision = kWordDigits + 1;
  }
  return NativeCall(
      "*", TermList(Coerce(std::move(left), left_type), Coerce(std::move(right), right_type)),
      Decimal(precision, scale));
}

Term Divide(Term left, Term right) {
  constexpr int kExtraScale = 4;
  if (CommonType(left.type, right.type).id != TypeId::kDecimal) {
    return Apply("/", std::move(left), std::move(right), kDouble);
  }
  const Type type =
      Decimal(Digits(left.type) + right.type.scale + kExtraScale, left.type.scale + kExtraScale);
  return KernelCall(kDivideDecimals, TermList(std::move(left), std::move(right)), type);
}

Term AsInteger(Term term) {
  return term.type.is_integer() ? std::move(term) : Cast(std::move(term), kBigInt);
}

Term ApplyToBits(const std::string& op, Term left, Term right) {
  left = AsInteger(std::move(left));
  right = AsInteger(std::move(right));
  const Type type = CommonType(left.type, right.type);
  return Apply(op, std::move(left), std::move(right), type);
}

// A string literal takes the type of the other operand if that holds it.
Term AsOperand(Term term, const Type& other) {
  if (term.type.is_text() && other.is_numeric() && IsConstantOf(term, other)) {
    return Cast(std::move(term), other);
  }
  return AsNumber(std::move(term));
}

}  // namespace

Type Widened(const Type& type) {
  if (type == kTinyInt) return kSmallInt;
  if (type == kSmallInt) return kInt;
  return type == kInt ? kBigInt : type;
}

Term Arithmetic(Op op, Term left, Term right) {
  left = AsOperand(std::move(left), right.type);
  right = AsOperand(std::move(right), left.type);
  const Type common = CommonType(left.type, right.type);
  const bool is_decimal = common.id == TypeId::kDecimal;
  const Type wide = common.is_floating() ? kDouble : Widened(common);
  switch (op) {
    case Op::kAdd:
    case Op::kSubtract:
      return Apply(op == Op::kAdd ? "+" : "-", std::move(left), std::move(right),
                   is_decimal ? Decimal(common.precision + 1, common.scale) : wide);
    case Op::kMultiply:
      if (is_decimal) return MultiplyDecimals(std::move(left), std::move(right));
      return Apply("*", std::move(left), std::move(right), wide);
    case Op::kDivide:
      return Divide(std::move(left), std::move(right));
    case Op::kIntegerDivide:
      if (common.is_integer()) return Apply("//", std::move(left), std::move(right), wide);
      return Cast(Divide(std::move(left), std::move(right)), kBigInt);
    case Op::kModulo:
      return Apply("%", std::move(left), std::move(right), wide);
    case Op::kBitAnd:
      return ApplyToBits("&", std::move(left), std::move(right));
    case Op::kBitOr:
      return ApplyToBits("|", std::move(left), std::move(right));
    default:
      return ApplyToBits("xor", std::move(left), std::move(right));
  }
}

Term Negate(Term operand) {
  operand = AsNumber(std::move(operand));
  const Type type = Widened(operand.type);
  return NativeCall("-", TermList(Cast(std::move(operand), type)), type);
}

Term InvertBits(Term operand) {
  operand = AsInteger(std::move(operand));
  const Type type = operand.type;
  return NativeCall("~", TermList(std::move(operand)), type);
}

Term AddInterval(Term moment, Term count, ast::TimeUnit unit, bool backwards) {
  struct Step {
    const Kernel* kernel;
    int64_t size;
    Type least_type;
  };
  // In the order of ast::TimeUnit.
  static const auto kSteps = std::to_array<Step>({
      {&kAddMonths, 12, kDate},
      {&kAddMonths, 3, kDate},
      {&kAddMonths, 1, kDate},
      {&kAddMicros, 7 * kMicrosPerDay, kDate},
      {&kAddMicros, kMicrosPerDay, kDate},
      {&kAddMicros, 3600 * kMicrosPerSecond, DateTime(0)},
      {&kAddMicros, 60 * kMicrosPerSecond, DateTime(0)},
      {&kAddMicros, kMicrosPerSecond, DateTime(0)},
      {&kAddMicros, 1000, DateTime(3)},
      {&kAddMicros, 1, DateTime(6)},
  });
  const Step& step = kSteps.at(std::to_underlying(unit));
  moment = AsTemporal(std::move(moment));
  const Type type = CommonType(moment.type, step.least_type);
  return KernelCall(*step.kernel,
                    TermList(std::move(moment), Cast(std::move(count), kBigInt),
                             BigIntTerm(backwards ? -step.size : step.size)),
                    type);
}

}  // namespace thetis::query
