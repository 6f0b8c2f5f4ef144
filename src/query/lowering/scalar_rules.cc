#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "base/error.h"
#include "query/kernels/text_kernels.h"
#include "query/lowering/arithmetic.h"
#include "query/lowering/coercion.h"
#include "query/lowering/comparison.h"
#include "query/lowering/function_rules.h"
#include "types/number.h"
#include "types/widening.h"

namespace thetis::query::rules {

int64_t ConstantArgument(const Call& call, size_t index, int64_t min, int64_t max) {
  const std::optional<int64_t> value = IntegerOf(call[index]);
  if (!value || *value < min || *value > max) {
    Fail(ErrorCode::kInvalidArgument, "Argument {} of {} must be a constant integer from {} to {}.",
         index + 1, call.syntax.name, min, max);
  }
  return *value;
}

Term If(const Call& call) {
  return Choose(NodeList(AsCondition(call[0])), TermList(call[1], call[2]));
}

Term NullIf(const Call& call) {
  return Choose(NodeList(Compare(ast::Binary::Op::kEqual, call[0], call[1]).node),
                TermList(NullTerm(), call[0]));
}

Term Abs(const Call& call) {
  Term number = AsNumber(call[0]);
  const Type type = number.type == kBigInt ? kLargeInt : Widened(number.type);
  return NativeCall("abs", TermList(Cast(std::move(number), type)), type);
}

Term Round(const Call& call) {
  Term number = AsNumber(call[0]);
  const Type from = number.type;
  const auto digits = static_cast<int>(
      call.size() > 1 ? ConstantArgument(call, 1, -kMaxDecimalPrecision, kMaxDecimalPrecision) : 0);
  if (!from.is_floating() && digits >= from.scale) return number;
  // Rounding up may take one more digit.
  const int scale = std::max(digits, 0);
  const int whole_digits = IntegerDigits(from) + 1;
  const Type operand =
      from.is_floating() ? kDouble : Decimal(whole_digits + from.scale, from.scale);
  const Type result = from.id == TypeId::kDecimal ? Decimal(whole_digits + scale, scale)
                                                  : Widened(from.is_floating() ? kDouble : from);
  return NativeCall("round",
                    TermList(Coerce(std::move(number), operand), Cast(BigIntTerm(digits), kInt)),
                    result);
}

Term RoundToWhole(const Call& call, const std::string& native) {
  Term number = AsNumber(call[0]);
  if (number.type.is_floating()) {
    return NativeCall(native, TermList(Cast(std::move(number), kDouble)), kDouble);
  }
  if (number.type.scale == 0) return number;
  const Type type = Decimal(IntegerDigits(number.type) + 1, 0);
  return NativeCall(native, TermList(std::move(number)), type);
}

Term OfText(const Call& call, const std::string& native, const Type& type) {
  return NativeCall(native, TermList(Cast(call[0], kString)), type);
}

Term Concat(const Call& call) {
  Terms pieces = call.All();
  for (Term& piece : pieces) piece = Cast(std::move(piece), kString);
  return KernelCall(kConcat, std::move(pieces), kString);
}

Term Repeat(const Call& call) {
  return KernelCall(kRepeat, TermList(Cast(call[0], kString), Cast(call[1], kBigInt)), kString);
}

Term Substring(const Call& call) {
  Terms arguments = TermList(Cast(call[0], kString), Cast(call[1], kBigInt));
  if (call.size() > 2) arguments.push_back(Cast(call[2], kBigInt));
  return KernelCall(kSubstring, std::move(arguments), kString);
}

Term Locate(const Call& call) {
  Terms arguments = TermList(Cast(call[0], kString), Cast(call[1], kString));
  arguments.push_back(call.size() > 2 ? Cast(call[2], kBigInt) : BigIntTerm(1));
  return KernelCall(kLocate, std::move(arguments), kInt);
}

Term Trim(const Call& call, const Kernel& kernel) {
  Term padding = call.size() > 1 ? Cast(call[1], kString) : StringTerm(" ");
  return KernelCall(kernel, TermList(Cast(call[0], kString), std::move(padding)), kString);
}

Term Now(const Call& call) {
  const auto scale =
      static_cast<int>(call.size() > 0 ? ConstantArgument(call, 0, 0, kMaxDateTimeScale) : 0);
  const int64_t micros = std::chrono::floor<std::chrono::microseconds>(call.context.start_time())
                             .time_since_epoch()
                             .count();
  const auto unit = static_cast<int64_t>(PowerOfTen(kMaxDateTimeScale - scale));
  Column now(DateTime(scale));
  now.AddRow();
  now.values<int64_t>()[0] = micros - (micros % unit);
  return ConstantTerm(std::move(now));
}

Term DatePart(const Call& call, const std::string& native, const Type& type) {
  return NativeCall(native, TermList(AsTemporal(call[0])), type);
}

Term DateTrunc(const Call& call) {
  static constexpr auto kUnits = std::to_array<std::string_view>(
      {"year", "quarter", "month", "week", "day", "hour", "minute", "second"});
  Terms arguments = call.All();
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string unit = absl::AsciiStrToLower(TextOf(arguments[i]).value_or(""));
    if (!std::ranges::contains(kUnits, unit)) continue;
    Term moment = AsTemporal(std::move(arguments[1 - i]));
    const Type type = moment.type;
    Term start = NativeCall("date_trunc", TermList(StringTerm(unit), std::move(moment)), type);
    if (unit != "week") return start;
    // The first week starts before the first date. Adding nothing checks the range.
    return AddInterval(std::move(start), BigIntTerm(0), ast::TimeUnit::kDay, false);
  }
  Fail(ErrorCode::kInvalidArgument, "date_trunc needs one of these units, in quotes: {}.",
       absl::StrJoin(kUnits, ", "));
}

Term DateAdd(const Call& call, bool backwards) {
  const auto* interval = call.syntax.arguments[1]->As<ast::Interval>();
  if (interval == nullptr) return AddInterval(call[0], call[1], ast::TimeUnit::kDay, backwards);
  return AddInterval(call[0], call.lower(*interval->amount), interval->unit, backwards);
}

Term Database(const Call& call) {
  const std::string_view database = call.context.session().current_database();
  return database.empty() ? Cast(NullTerm(), kString) : StringTerm(database);
}

Term Version(const Call& call) {
  return call.lower({.node = ast::SystemVariable{.name = "version"}, .text = "version()"});
}

}  // namespace thetis::query::rules
