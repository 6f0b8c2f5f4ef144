#include "query/lowering/coercion.h"

#include <algorithm>

#include "base/error.h"
#include "query/executor/vectors.h"
#include "query/kernels/json_kernels.h"
#include "query/kernels/nested_kernels.h"
#include "query/kernels/number_kernels.h"
#include "query/kernels/variant_kernels.h"
#include "query/lowering/nested.h"
#include "query/lowering/sketch_functions.h"
#include "types/cast.h"
#include "types/nested_type.h"
#include "types/sketch.h"
#include "types/widening.h"
#include "variant/value_text.h"

namespace thetis::query {
namespace {

bool IsExact(const Type& type) {
  return type == kBoolean || type.is_integer() || type.id == TypeId::kDecimal;
}

// Whether the executor's own cast gives what ours would, for every value.
bool CastsNatively(const Type& from, const Type& to) {
  if (from.is_text()) return to == kString;
  if (from.is_nested()) {
    // The keys of a MAP may become equal.
    return from.id != TypeId::kMap && to.is_nested() &&
           std::ranges::equal(*from.fields, *to.fields, [](const auto& source, const auto& target) {
             return source.type == target.type ||
                    (source.type != kUntyped && CastsNatively(source.type, target.type));
           });
  }
  if (from.is_temporal()) return to.id == TypeId::kDateTime && to.scale >= from.scale;
  if (from.id == TypeId::kDecimal && to.id != TypeId::kDecimal) return false;
  if (to == kDouble) return from != kLargeInt;
  return IsExact(from) && IsExact(to) && to != kBoolean && to.scale >= from.scale &&
         IntegerDigits(to) >= IntegerDigits(from);
}

Term CastNatively(Term term, const Type& type) {
  if (ToLogicalType(term.type) == ToLogicalType(type)) return {std::move(term.node), type};
  return {CastNode(std::move(term.node), type), type};
}

Term CastConstant(const Column& value, const Type& type) {
  Column cast(type);
  cast.AddRow();
  if (value.IsNull(0) || CastValue(value, 0, cast, 0, Fit::kCast) != Conversion::kOk) {
    cast.SetNull(0);
  }
  return ConstantTerm(std::move(cast));
}

// Of two types that have the same form. A STRUCT takes the names on the left.
Type CommonNestedType(const Type& left, const Type& right) {
  std::vector<TypeField> fields = *left.fields;
  for (size_t i = 0; i < fields.size(); ++i) {
    Type& type = fields[i].type;
    const Type& other = FieldType(right, i);
    if (other != kUntyped) type = type == kUntyped ? other : CommonType(type, other);
  }
  return NestedType(left.id, std::move(fields));
}

}  // namespace

Type CommonType(const Type& left, const Type& right) {
  if (left == right) return left;
  if (left.is_variant() || right.is_variant()) return kVariant;
  if (left.is_address() && right.is_address()) return kIpv6;
  if (HaveSameForm(left, right)) return CommonNestedType(left, right);
  if (left == kJson || right == kJson || left.is_nested() || right.is_nested()) {
    if (!left.is_text() && !right.is_text()) {
      Fail(ErrorCode::kInvalidArgument, "No type holds both {} and {}. Cast one of the values.",
           Excerpt(left.ToString()), Excerpt(right.ToString()));
    }
    return left == kJson || right == kJson ? kJson : kString;
  }
  const int scale = std::max(left.scale, right.scale);
  if (left.is_temporal() && right.is_temporal()) return DateTime(scale);
  const auto is_number = [](const Type& type) { return type.is_numeric() || type == kBoolean; };
  if (!is_number(left) || !is_number(right)) return kString;
  if (left.is_floating() || right.is_floating()) return kDouble;
  if (left.id != TypeId::kDecimal && right.id != TypeId::kDecimal) {
    return left.id > right.id ? left : right;
  }
  return Decimal(std::max(IntegerDigits(left), IntegerDigits(right)) + scale, scale);
}

void MergeShape(const Shape& shape, Shape& common) {
  if (shape.is_untyped_null) return;
  common.type = common.is_untyped_null ? shape.type : CommonType(common.type, shape.type);
  common.is_untyped_null = false;
  common.is_path = common.is_path || shape.is_path;
}

Term Cast(Term term, const Type& type) {
  if (term.constant && term.constant->IsNull(0)) return CastConstant(*term.constant, type);
  if (term.is_untyped_null) return {CastNode(std::move(term.node), type), type};
  if (term.type == type) return term;
  RefuseSketch(term.type, "cast");
  if (type.is_sketch()) {
    Fail(ErrorCode::kInvalidArgument, "A value of type {} cannot be cast. Give {}.",
         term.type.ToString(), DescribeSketchSource(type));
  }
  if (HoldsDocuments(term.type) && HoldsDocuments(type)) return {std::move(term.node), type};
  if (term.type.is_variant()) return ReadPath(std::move(term), {}, type);
  if (term.type == kJson) {
    return KernelCall(kJsonExtract, TermList(std::move(term), StringTerm("$")), type);
  }
  if (HoldsDocuments(type)) {
    const Kernel& kernel = term.type.is_text() ? kTryParseJson : kToVariant;
    return KernelCall(kernel, TermList(std::move(term)), type);
  }
  if (!CanCast(term.type, type)) {
    Fail(ErrorCode::kInvalidArgument, "A value of type {} cannot be used as a {}.",
         term.type.ToString(), type.ToString());
  }
  if (term.constant) return CastConstant(*term.constant, type);
  if (CastsNatively(term.type, type)) return CastNatively(std::move(term), type);
  return KernelCall(kCast, TermList(std::move(term)), type);
}

Term Coerce(Term term, const Type& type) {
  if (term.type.is_text() && type.is_variant()) {
    return KernelCall(kToVariant, TermList(std::move(term)), type);
  }
  if (IsExact(term.type) && type.id == TypeId::kDecimal && !IsConstantOf(term, type)) {
    return CastNatively(std::move(term), type);
  }
  if (HaveSameForm(term.type, type) && term.type != type && !CastsNatively(term.type, type) &&
      !IsConstantOf(term, type)) {
    return KernelCall(kFitNested, TermList(std::move(term)), type);
  }
  return Cast(std::move(term), type);
}

Term Conform(Term term, const Shape& common) {
  if (common.type == kJson && term.type.is_text()) {
    return KernelCall(kJsonParse, TermList(std::move(term)), kJson);
  }
  if (common.type.is_variant() && !common.is_path && term.type.is_text()) {
    return KernelCall(kParseJson, TermList(std::move(term)), kVariant);
  }
  return Coerce(std::move(term), common.type);
}

Shape Unify(Terms& terms) {
  Shape common{.type = kTinyInt, .is_untyped_null = true};
  for (const Term& term : terms) MergeShape(term, common);
  for (Term& term : terms) term = Conform(std::move(term), common);
  return common;
}

Term Coalesce(Terms terms) {
  const Shape shape = Unify(terms);
  Node node = OperatorNode(duckdb::ExpressionType::OPERATOR_COALESCE, NodesOf(std::move(terms)));
  return {CastNode(std::move(node), shape.type), shape};
}

Term Choose(Nodes conditions, Terms results) {
  const Shape shape = Unify(results);
  auto node = duckdb::make_uniq<duckdb::CaseExpression>();
  for (size_t i = 0; i < conditions.size(); ++i) {
    node->case_checks.push_back({std::move(conditions[i]), std::move(results[i].node)});
  }
  node->else_expr = std::move(results.back().node);
  return {CastNode(std::move(node), shape.type), shape};
}

bool IsConstantOf(const Term& term, const Type& type) {
  if (!term.constant || !CanCast(term.type, type)) return false;
  Column cast(type);
  const auto converts = [&](Fit fit) {
    return CastValue(*term.constant, 0, cast, cast.AddRow(), fit) == Conversion::kOk;
  };
  // Callers go on to cast it, and '2e3' fits an integer exactly but casts to NULL.
  return converts(Fit::kExact) && converts(Fit::kCast);
}

Node AsCondition(Term term) { return Cast(std::move(term), kBoolean).node; }

Term AsNumber(Term term) {
  if (term.type.is_numeric()) return term;
  if (term.type == kJson) {
    Fail(
        ErrorCode::kInvalidArgument,
        "JSON cannot be used as a number. Cast it, or use a function such as json_extract_double.");
  }
  if (term.type == kBoolean) return Cast(std::move(term), kTinyInt);
  const Type type = term.type.is_temporal() ? kBigInt : kDouble;
  return Cast(std::move(term), type);
}

Term AsTemporal(Term term) {
  constexpr size_t kDateLength = std::string_view("2026-03-01").size();
  if (term.type.is_temporal()) return term;
  if (TextOf(term).value_or("").size() <= kDateLength && IsConstantOf(term, kDate)) {
    return Cast(std::move(term), kDate);
  }
  const Type type = DateTime(IsConstantOf(term, DateTime(0)) ? 0 : kMaxDateTimeScale);
  return Cast(std::move(term), type);
}

Term Subscript(Term base, Term index) {
  if (base.type.is_nested()) return ElementOf(std::move(base), std::move(index));
  if (!base.type.is_variant() && !base.is_untyped_null) {
    Fail(ErrorCode::kInvalidArgument,
         "Only a VARIANT has paths, and this is a {}. Cast JSON or its text to VARIANT first.",
         base.type.ToString());
  }
  base = Cast(std::move(base), kVariant);
  if (const auto key = TextOf(index))
    return ReadPath(std::move(base), {std::string(*key)}, kVariant);
  const bool is_position = index.type.is_integer();
  Term member = KernelCall(
      is_position ? kExtractElement : kExtractPath,
      TermList(std::move(base), Cast(std::move(index), is_position ? kBigInt : kString)), kVariant);
  member.is_path = true;
  return member;
}

Term ReadPath(Term document, const Path& path, const Type& type) {
  Shape shape{.type = type, .is_path = type.is_variant()};
  if (!document.source) {
    Terms arguments = TermList(std::move(document));
    for (const std::string& key : path) arguments.push_back(StringTerm(key));
    return {KernelCall(kExtractPath, std::move(arguments), type).node, std::move(shape)};
  }
  document.path.insert(document.path.end(), path.begin(), path.end());
  Node node = document.source->read({.path = document.path, .type = type});
  if (type.is_variant()) {
    shape.source = std::move(document.source);
    shape.path = std::move(document.path);
  }
  return {std::move(node), std::move(shape)};
}

Term Presence(Term term) {
  if (!term.source || term.is_path) return term;
  return {term.source->read({.type = kBoolean, .presence_only = true}), kBoolean};
}

void CheckComparable(const Type& type) {
  if (type.id == TypeId::kArray) {
    CheckComparable(FieldType(type, 0));
  } else if (type.is_nested() || type == kJson) {
    Fail(ErrorCode::kInvalidArgument,
         "Values of type {} cannot be compared, grouped or sorted. Use a part of the value, or "
         "cast it to STRING.",
         Excerpt(type.ToString()));
  }
}

Term ToKey(Term term) {
  RefuseSketch(term.type, "grouped or ordered");
  CheckComparable(term.type);
  if (!term.type.is_variant()) return term;
  return KernelCall(kToValueKey, TermList(std::move(term)), kValueKey);
}

Term ToSortKey(Term term) {
  Term key = ToKey(std::move(term));
  if (!key.type.is_nested()) return key;
  return KernelCall(kToArrayKey, TermList(std::move(key)), kValueKey);
}

Term FromKey(Term key, const Shape& shape) {
  if (!shape.type.is_variant()) return key;
  Term value = KernelCall(kFromValueKey, TermList(std::move(key)), kVariant);
  value.is_path = shape.is_path;
  return value;
}

Term Canonical(Term term) {
  const Shape shape = term.Detached();
  return FromKey(ToKey(std::move(term)), shape);
}

}  // namespace thetis::query
