#include "query/lowering/sketch_functions.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/error.h"
#include "query/executor/sketch_aggregates.h"
#include "query/kernels/sketch_kernels.h"
#include "query/lowering/coercion.h"
#include "query/lowering/comparison.h"
#include "types/sketch.h"

namespace thetis::query {
namespace {

using C = const Call&;

constexpr size_t kAny = Function::kAny;
constexpr auto kAggregate = Function::Kind::kAggregate;

const Type kBitmap{.id = TypeId::kBitmap};
const Type kHll{.id = TypeId::kHll};

Term Empty(const Type& type) {
  Column empty(type);
  empty.SetString(empty.AddRow(), kEmptySketch);
  return ConstantTerm(std::move(empty));
}

Term OrEmpty(Term sketch) {
  Term empty = Empty(sketch.type);
  return Coalesce(TermList(std::move(sketch), std::move(empty)));
}

Term Argument(C call, size_t index, const Type& type) {
  Term term = call[index];
  if (term.type != type && !term.is_untyped_null) {
    Fail(ErrorCode::kInvalidArgument, "Argument {} of {} must be {}, and it has the type {}.",
         index + 1, call.syntax.name, DescribeSketchSource(type), term.type.ToString());
  }
  return Cast(std::move(term), type);
}

Terms Bitmaps(C call) {
  Terms bitmaps;
  for (size_t i = 0; i < call.size(); ++i) bitmaps.push_back(Argument(call, i, kBitmap));
  return bitmaps;
}

// 0 for NULL.
Term Size(Term sketch) {
  const Kernel& kernel = sketch.type == kBitmap ? kBitmapCount : kHllCardinality;
  return KernelCall(kernel, TermList(OrEmpty(std::move(sketch))), kBigInt);
}

Term FromText(C call, const Kernel& kernel, const Type& type) {
  return KernelCall(kernel, TermList(Cast(call[0], kString)), type);
}

// NULL for NULL.
Term BitmapOfNumber(C call) {
  Term number = call[0];
  // No cast here loses anything, so the kernel sees every value that it must refuse.
  Type type = number.type.is_numeric() ? number.type : kString;
  if (number.type.id <= TypeId::kBigInt) type = kBigInt;
  return KernelCall(kToBitmap, TermList(Cast(std::move(number), type)), kBitmap);
}

Term OfBitmaps(C call, const Kernel& kernel, const Type& result = kBitmap) {
  return KernelCall(kernel, Bitmaps(call), result);
}

Term WithNumbers(C call, const Kernel& kernel, const Type& result = kBitmap) {
  Terms arguments = TermList(Argument(call, 0, kBitmap));
  for (size_t i = 1; i < call.size(); ++i) arguments.push_back(Cast(call[i], kLargeInt));
  return KernelCall(kernel, std::move(arguments), result);
}

Term Or(C call) {
  Terms bitmaps = Bitmaps(call);
  for (Term& bitmap : bitmaps) bitmap = OrEmpty(std::move(bitmap));
  return KernelCall(kBitmapOr, std::move(bitmaps), kBitmap);
}

Term AndNot(C call) { return OfBitmaps(call, kBitmapAndNot); }
Term AndNotCount(C call) { return Size(AndNot(call)); }

Term Fold(C call, std::string_view aggregate, Term sketch) {
  const Type type = sketch.type;
  return call.fold(std::string(aggregate), TermList(std::move(sketch)), type);
}

// NULL if the group has no value.
Term Union(C call, Term sketch) {
  const std::string_view aggregate = sketch.type == kBitmap ? kBitmapUnion : kHllUnion;
  return Fold(call, aggregate, std::move(sketch));
}

Term HllUnion(C call) { return OrEmpty(Union(call, Argument(call, 0, kHll))); }

Term Intersect(C call) { return OrEmpty(Fold(call, kBitmapIntersect, Argument(call, 0, kBitmap))); }

Term GroupXor(C call) {
  if (call.syntax.distinct) RefuseSketch(kBitmap, "made DISTINCT");
  return Fold(call, kGroupBitmapXor, Argument(call, 0, kBitmap));
}

Term UnionInt(C call) {
  Term number = call[0];
  if (number.type.id > TypeId::kBigInt) {
    Fail(ErrorCode::kInvalidArgument,
         "bitmap_union_int takes an integer up to BIGINT, and this has the type {}. Use "
         "COUNT(DISTINCT ...).",
         number.type.ToString());
  }
  return CountUnion(call,
                    KernelCall(kBitsToBitmap, TermList(Cast(std::move(number), kBigInt)), kBitmap));
}

// A union for each of the listed values, of the rows that have it.
Term IntersectCount(C call) {
  Terms unions;
  for (size_t i = 2; i < call.size(); ++i) {
    Node matches = Compare(ast::Binary::Op::kEqual, call[1], call[i]).node;
    unions.push_back(Union(call, Choose(NodeList(std::move(matches)),
                                        TermList(Argument(call, 0, kBitmap), NullTerm()))));
  }
  return Size(KernelCall(kBitmapAnd, std::move(unions), kBitmap));
}

Term ApproxCountDistinct(C call) {
  Term value = ToKey(call[0]);
  if (value.type.is_floating()) value = Cast(std::move(value), kDouble);
  return CountUnion(call, KernelCall(kHllHash, TermList(std::move(value)), kHll));
}

constexpr auto kFunctions = std::to_array<Function>({
    {"approx_count_distinct", 1, 1, ApproxCountDistinct, kAggregate},
    {"bitmap_agg", 1, 1, [](C c) { return OrEmpty(Union(c, BitmapOfNumber(c))); }, kAggregate},
    {"bitmap_and", 2, kAny, [](C c) { return OfBitmaps(c, kBitmapAnd); }},
    {"bitmap_and_count", 2, kAny, [](C c) { return Size(OfBitmaps(c, kBitmapAnd)); }},
    {"bitmap_and_not", 2, 2, AndNot},
    {"bitmap_and_not_count", 2, 2, AndNotCount},
    {"bitmap_andnot", 2, 2, AndNot},
    {"bitmap_andnot_count", 2, 2, AndNotCount},
    {"bitmap_contains", 2, 2, [](C c) { return WithNumbers(c, kBitmapContains, kBoolean); }},
    {"bitmap_count", 1, 1, [](C c) { return Size(Argument(c, 0, kBitmap)); }},
    {"bitmap_empty", 0, 0, [](C) { return Empty(kBitmap); }},
    {"bitmap_from_base64", 1, 1, [](C c) { return FromText(c, kBitmapFromBase64, kBitmap); }},
    {"bitmap_from_string", 1, 1, [](C c) { return FromText(c, kBitmapFromString, kBitmap); }},
    {"bitmap_has_all", 2, 2, [](C c) { return OfBitmaps(c, kBitmapHasAll, kBoolean); }},
    {"bitmap_has_any", 2, 2, [](C c) { return OfBitmaps(c, kBitmapHasAny, kBoolean); }},
    {"bitmap_hash", 1, 1, [](C c) { return OrEmpty(FromText(c, kBitmapHash, kBitmap)); }},
    {"bitmap_hash64", 1, 1, [](C c) { return OrEmpty(FromText(c, kBitmapHash64, kBitmap)); }},
    {"bitmap_intersect", 1, 1, Intersect, kAggregate},
    {"bitmap_max", 1, 1, [](C c) { return OfBitmaps(c, kBitmapMax, kBigInt); }},
    {"bitmap_min", 1, 1, [](C c) { return OfBitmaps(c, kBitmapMin, kBigInt); }},
    {"bitmap_not", 2, 2, AndNot},
    {"bitmap_or", 2, kAny, Or},
    {"bitmap_or_count", 2, kAny, [](C c) { return Size(Or(c)); }},
    {"bitmap_remove", 2, 2, [](C c) { return WithNumbers(c, kBitmapRemove); }},
    {"bitmap_subset_in_range", 3, 3, [](C c) { return WithNumbers(c, kBitmapSubsetInRange); }},
    {"bitmap_subset_limit", 3, 3, [](C c) { return WithNumbers(c, kBitmapSubsetLimit); }},
    {"bitmap_to_base64", 1, 1, [](C c) { return OfBitmaps(c, kBitmapToBase64, kString); }},
    {"bitmap_to_string", 1, 1, [](C c) { return OfBitmaps(c, kBitmapToString, kString); }},
    {"bitmap_union", 1, 1, [](C c) { return OrEmpty(Union(c, Argument(c, 0, kBitmap))); },
     kAggregate},
    {"bitmap_union_count", 1, 1, [](C c) { return CountUnion(c, Argument(c, 0, kBitmap)); },
     kAggregate},
    {"bitmap_union_int", 1, 1, UnionInt, kAggregate},
    {"bitmap_xor", 2, kAny, [](C c) { return OfBitmaps(c, kBitmapXor); }},
    {"bitmap_xor_count", 2, kAny, [](C c) { return Size(OfBitmaps(c, kBitmapXor)); }},
    {"group_bitmap_xor", 1, 1, GroupXor, kAggregate},
    {"hll_cardinality", 1, 1, [](C c) { return Size(Argument(c, 0, kHll)); }},
    {"hll_empty", 0, 0, [](C) { return Empty(kHll); }},
    {"hll_hash", 1, 1, [](C c) { return OrEmpty(FromText(c, kHllHash, kHll)); }},
    {"hll_raw_agg", 1, 1, HllUnion, kAggregate},
    {"hll_union", 1, 1, HllUnion, kAggregate},
    {"hll_union_agg", 1, 1, [](C c) { return CountUnion(c, Argument(c, 0, kHll)); }, kAggregate},
    {"intersect_count", 3, kAny, IntersectCount, kAggregate},
    {"ndv", 1, 1, ApproxCountDistinct, kAggregate},
    {"sub_bitmap", 3, 3, [](C c) { return WithNumbers(c, kSubBitmap); }},
    {"to_bitmap", 1, 1, [](C c) { return OrEmpty(BitmapOfNumber(c)); }},
    {"to_bitmap_with_check", 1, 1, [](C c) { return OrEmpty(BitmapOfNumber(c)); }},
});
static_assert(std::ranges::is_sorted(kFunctions, {}, &Function::name));

}  // namespace

std::span<const Function> SketchFunctions() { return kFunctions; }

Term CountUnion(const Call& call, Term sketch) { return Size(Union(call, std::move(sketch))); }

void RefuseSketch(const Type& type, std::string_view used) {
  if (!type.is_sketch()) return;
  Fail(ErrorCode::kInvalidArgument, "A value of type {} cannot be {}. Apply a function such as {}.",
       type.ToString(), used,
       type == kBitmap ? "bitmap_count or bitmap_to_string" : "hll_cardinality");
}

}  // namespace thetis::query
