#include <algorithm>
#include <limits>

#include "base/error.h"
#include "query/executor/wide_sum.h"
#include "query/kernels/number_kernels.h"
#include "query/lowering/coercion.h"
#include "query/lowering/function_rules.h"
#include "query/lowering/sketch_functions.h"
#include "types/widening.h"

namespace thetis::query::rules {
namespace {

constexpr int64_t kMaxRowCount = std::numeric_limits<int32_t>::max();

// Whether enough values of `type` may add up to more than 38 digits.
bool IsWide(const Type& type) {
  constexpr int kMaxRowCountDigits = std::numeric_limits<uint64_t>::digits10;
  return IntegerDigits(type) + type.scale + kMaxRowCountDigits > kMaxDecimalPrecision;
}

Term AsSummand(Term term) {
  if (term.type.is_temporal()) {
    Fail(ErrorCode::kInvalidArgument, "A {} cannot be summed or averaged. Cast it to a number.",
         term.type.ToString());
  }
  term = AsNumber(std::move(term));
  return term.type.is_floating() ? Cast(std::move(term), kDouble) : std::move(term);
}

Term FoldSum(const Call& call, Term summand) {
  Type type = summand.type;
  if (type.id == TypeId::kDecimal) type = Decimal(kMaxDecimalPrecision, type.scale);
  if (type.is_integer()) type = CommonType(type, kBigInt);
  if (!IsWide(summand.type)) return call.fold("sum", TermList(std::move(summand)), type);
  return call.fold(std::string(kWideSum), TermList(Coerce(std::move(summand), type)), type);
}

}  // namespace

Term Count(const Call& call) {
  if (call.size() == 0) {
    if (call.syntax.distinct) Fail(ErrorCode::kInvalidArgument, "COUNT(DISTINCT) needs a value.");
    return call.fold(call.syntax.over ? "count" : "count_star", {}, kBigInt);
  }
  if (!call.syntax.distinct) return call.fold("count", TermList(Presence(call[0])), kBigInt);
  Term value = call[0];
  if (value.type.is_sketch()) return CountUnion(call, std::move(value));
  return call.fold("count", TermList(ToKey(std::move(value))), kBigInt);
}

Term Sum(const Call& call) {
  Term value = AsSummand(call[0]);
  const bool may_overflow = value.type.id == TypeId::kDecimal && IsWide(value.type);
  Term sum = FoldSum(call, std::move(value));
  if (!may_overflow) return sum;
  // The aggregate fails only past 128 bits, which hold some numbers of 39 digits.
  const Type type = sum.type;
  return KernelCall(kCheckPrecision, TermList(std::move(sum)), type);
}

Term Avg(const Call& call) {
  constexpr int kMinScale = 4;
  Term value = AsSummand(call[0]);
  if (value.type.id != TypeId::kDecimal) {
    const std::string name(value.type == kLargeInt ? kWideAvg : "avg");
    return call.fold(name, TermList(std::move(value)), kDouble);
  }
  const Type type = Decimal(kMaxDecimalPrecision, std::max<int>(value.type.scale, kMinScale));
  return KernelCall(kDivideDecimals, TermList(FoldSum(call, std::move(value)), Count(call)), type);
}

Term Extreme(const Call& call, const std::string& native) {
  Term value = call[0];
  const Shape shape = value.Detached();
  if (shape.type.is_nested()) {
    return call.fold("arg_" + native, TermList(std::move(value), ToSortKey(call[0])), shape.type);
  }
  return FromKey(call.fold(native, TermList(ToKey(std::move(value))), shape.type), shape);
}

Term Pick(const Call& call, const std::string& native) {
  Term value = call[0];
  const Shape shape = value.Detached();
  return {call.fold(native, TermList(std::move(value)), shape.type).node, shape};
}

Term Statistic(const Call& call, const std::string& native) {
  return call.fold(native, TermList(Cast(AsSummand(call[0]), kDouble)), kDouble);
}

Term GroupConcat(const Call& call) {
  Term separator = call.size() > 1 ? call[1] : StringTerm(",");
  if (!TextOf(separator)) {
    Fail(ErrorCode::kInvalidArgument, "The separator of group_concat must be a string in quotes.");
  }
  return call.fold("string_agg", TermList(Cast(call[0], kString), std::move(separator)), kString);
}

Term Ntile(const Call& call) {
  return call.fold("ntile", TermList(BigIntTerm(ConstantArgument(call, 0, 1, kMaxRowCount))),
                   kBigInt);
}

Term Neighbour(const Call& call) {
  Terms values = TermList(call[0], call.size() > 2 ? call[2] : NullTerm());
  const Shape shape = Unify(values);
  values.insert(values.begin() + 1,
                BigIntTerm(call.size() > 1 ? ConstantArgument(call, 1, 0, kMaxRowCount) : 1));
  return {call.fold(call.syntax.name, std::move(values), shape.type).node, shape};
}

}  // namespace thetis::query::rules
