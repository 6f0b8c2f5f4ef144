#include "query/lowering/comparison.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "base/error.h"
#include "query/kernels/variant_kernels.h"
#include "query/lowering/coercion.h"
#include "query/lowering/sketch_functions.h"
#include "types/nested_type.h"
#include "types/widening.h"

namespace thetis::query {
namespace {

using By = Comparison::By;

Comparison As(const Type& type) { return {.type = type.is_text() ? kString : type}; }

bool FitsDouble(const Term& number) {
  constexpr int kDigits = std::numeric_limits<double>::digits10;
  const Type& type = number.type;
  return type.is_floating() || IntegerDigits(type) + type.scale <= kDigits ||
         (type.scale <= kDigits && IsConstantOf(number, Decimal(kDigits, type.scale)));
}

// With a side that may hold any number: text or a VARIANT.
Comparison WithAnyNumber(const Term& number) {
  return FitsDouble(number) ? As(kDouble) : Comparison{.by = By::kNumber};
}

// The rules for a `side` that gives way to the `other`.
std::optional<Comparison> GiveWay(const Term& side, const Term& other) {
  const Type& type = other.type;
  if (side.type.is_variant()) {
    if (type.is_variant()) return Comparison{.by = By::kValue};
    return type.is_numeric() ? WithAnyNumber(other) : As(type);
  }
  if (type.is_variant() || type.is_text()) return std::nullopt;
  if (!type.is_floating() && IsConstantOf(side, type)) return As(type);
  if (!side.type.is_text()) return std::nullopt;
  return type.is_temporal() ? As(DateTime(kMaxDateTimeScale)) : WithAnyNumber(other);
}

[[noreturn]] void FailIncomparable(const Type& left, const Type& right) {
  Fail(ErrorCode::kInvalidArgument,
       "The types {} and {} cannot be compared. Cast one of the values.", Excerpt(left.ToString()),
       Excerpt(right.ToString()));
}

Comparison WithAddress(const Type& address, const Type& other) {
  if (other.is_address()) return As(CommonType(address, other));
  if (!other.is_text() && !other.is_variant()) FailIncomparable(address, other);
  return As(address);
}

Comparison OfArrays(const Term& left, const Term& right) {
  if (left.type.is_nested() && IsConstantOf(right, left.type)) return As(left.type);
  if (right.type.is_nested() && IsConstantOf(left, right.type)) return As(right.type);
  if (!HaveSameForm(left.type, right.type)) FailIncomparable(left.type, right.type);
  return As(CommonType(left.type, right.type));
}

duckdb::ExpressionType NativeOperator(ast::Binary::Op op) {
  using duckdb::ExpressionType;
  using Op = ast::Binary::Op;
  switch (op) {
    case Op::kEqual:
      return ExpressionType::COMPARE_EQUAL;
    case Op::kNotEqual:
      return ExpressionType::COMPARE_NOTEQUAL;
    case Op::kLess:
      return ExpressionType::COMPARE_LESSTHAN;
    case Op::kLessOrEqual:
      return ExpressionType::COMPARE_LESSTHANOREQUALTO;
    case Op::kGreater:
      return ExpressionType::COMPARE_GREATERTHAN;
    case Op::kGreaterOrEqual:
      return ExpressionType::COMPARE_GREATERTHANOREQUALTO;
    default:
      return ExpressionType::COMPARE_NOT_DISTINCT_FROM;
  }
}

}  // namespace

Comparison Comparison::Choose(const Term& left, const Term& right) {
  RefuseSketch(left.type, "compared");
  RefuseSketch(right.type, "compared");
  CheckComparable(left.type);
  CheckComparable(right.type);
  if (left.is_untyped_null) return As(right.type);
  if (right.is_untyped_null) return As(left.type);
  if (left.type.is_nested() || right.type.is_nested()) return OfArrays(left, right);
  if (left.type.is_address()) return WithAddress(left.type, right.type);
  if (right.type.is_address()) return WithAddress(right.type, left.type);
  if (const auto chosen = GiveWay(right, left)) return *chosen;
  if (const auto chosen = GiveWay(left, right)) return *chosen;
  if (left.type.is_temporal() != right.type.is_temporal()) return As(kDouble);
  const Type common = CommonType(left.type, right.type);
  const bool overflows =
      common.id == TypeId::kDecimal &&
      IntegerDigits(common) < std::max(IntegerDigits(left.type), IntegerDigits(right.type));
  return overflows ? Comparison{.by = By::kNumber} : As(common);
}

Node Comparison::Prepare(Term side) const {
  if (type.is_nested()) return ToSortKey(Coerce(std::move(side), type)).node;
  if (by == By::kType) return Cast(std::move(side), type).node;
  const bool needs_number = by == By::kNumber && !side.type.is_numeric();
  side = Coerce(std::move(side), kVariant);
  if (needs_number) side = KernelCall(kToVariantNumber, TermList(std::move(side)), kVariant);
  return ToKey(std::move(side)).node;
}

Term Compare(ast::Binary::Op op, Term left, Term right) {
  const Comparison comparison = Comparison::Choose(left, right);
  return {ComparisonNode(NativeOperator(op), comparison.Prepare(std::move(left)),
                         comparison.Prepare(std::move(right))),
          kBoolean};
}

}  // namespace thetis::query
