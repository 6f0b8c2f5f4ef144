#include "query/lowering/nested.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/error.h"
#include "query/executor/nested_vectors.h"
#include "query/kernels/nested_kernels.h"
#include "query/lowering/coercion.h"
#include "types/cast.h"
#include "types/nested_type.h"
#include "types/nested_value.h"
#include "variant/value_text.h"

namespace thetis::query {
namespace {

Type FieldTypeOf(const Shape& shape) { return shape.is_untyped_null ? kUntyped : shape.type; }

Shape ShapeOfField(const Type& type) {
  return type == kUntyped ? Shape{.type = kTinyInt, .is_untyped_null = true} : Shape{.type = type};
}

// The executor's `constructor` of `items`, which are the elements of an ARRAY or the fields of a
// STRUCT. Constants are joined here, so that the result is one too.
Term Construct(const std::string& constructor, Terms items, const Type& type) {
  if (!std::ranges::all_of(items, [](const Term& item) { return item.constant != nullptr; })) {
    return NativeCall(constructor, std::move(items), type);
  }
  Entries entries(type);
  for (size_t i = 0; i < items.size(); ++i) {
    entries[i % entries.fields().size()].Append(*items[i].constant);
  }
  Column value(type);
  entries.Pack(value, value.AddRow());
  return ConstantTerm(std::move(value));
}

// The type as which a value is looked for among those of `type`.
Type SearchType(const Type& type) { return type.is_text() ? kString : type; }

// Readies `value` to be fitted to `type`, or fails if they cannot be compared.
Term AsSought(Term value, const Type& type) {
  if (value.is_untyped_null) return Cast(std::move(value), type);
  if (HoldsDocuments(value.type)) return Cast(std::move(value), kString);
  if (!CanCast(value.type, type) || (value.type.is_nested() && !type.is_nested())) {
    Fail(ErrorCode::kInvalidArgument,
         "A value of type {} cannot be looked for among those of type {}.",
         Excerpt(value.type.ToString()), Excerpt(type.ToString()));
  }
  return value;
}

// `value` as a `type`, or NULL if no value of that type equals it.
Term FitOrNull(Term value, const Type& type) {
  if (value.type == type || IsConstantOf(value, type)) return Cast(std::move(value), type);
  return KernelCall(kTryFit, TermList(std::move(value)), type);
}

size_t FindField(const Type& type, const Term& index) {
  const std::vector<TypeField>& fields = *type.fields;
  if (const std::optional<std::string_view> name = TextOf(index)) {
    const auto field = std::ranges::find(fields, absl::AsciiStrToLower(*name), &TypeField::name);
    if (field != fields.end()) return field - fields.begin();
    Fail(ErrorCode::kUnknownColumn, "Unknown field '{}' in {}.", Excerpt(*name),
         Excerpt(type.ToString()));
  }
  const int64_t position = IntegerOf(index).value_or(0);
  if (position < 1 || std::cmp_greater(position, fields.size())) {
    Fail(ErrorCode::kInvalidArgument,
         "A field of {} is chosen by its name in quotes, or by a constant from 1 to {}.",
         Excerpt(type.ToString()), fields.size());
  }
  return position - 1;
}

}  // namespace

Term MakeArray(Terms elements) {
  const Type type = ArrayOf(FieldTypeOf(Unify(elements)));
  return Construct("list_value", std::move(elements), type);
}

Term MakeMap(Terms keys, Terms values) {
  Terms arrays = TermList(MakeArray(std::move(keys)), MakeArray(std::move(values)));
  const Type type = MapOf(FieldType(arrays[0].type, 0), FieldType(arrays[1].type, 0));
  return KernelCall(kMakeMap, std::move(arrays), type);
}

Term MakeStruct(const std::vector<std::string>& names, Terms fields) {
  std::vector<TypeField> types;
  types.reserve(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) types.emplace_back(names[i], FieldTypeOf(fields[i]));
  return Construct("row", std::move(fields), NestedType(TypeId::kStruct, std::move(types)));
}

Term ElementOf(Term nested, Term index) {
  const Type type = nested.type;
  size_t field = 0;
  std::string function;
  if (type.id == TypeId::kArray) {
    if (!index.type.is_integer()) {
      Fail(ErrorCode::kInvalidArgument,
           "An element of an ARRAY is chosen by an integer, from 1, not by the type {}.",
           Excerpt(index.type.ToString()));
    }
    function = "list_extract";
    index = Cast(std::move(index), kBigInt);
  } else if (type.id == TypeId::kMap) {
    if (FieldType(type, 0) == kUntyped) return NullTerm();
    const Type key = SearchType(FieldType(type, 0));
    field = 1;
    function = "map_extract_value";
    index = FitOrNull(AsSought(std::move(index), key), key);
  } else {
    field = FindField(type, index);
    function = "struct_extract";
    index = StringTerm(NativeFieldName(field));
  }
  const Shape shape = ShapeOfField(FieldType(type, field));
  return {NativeCall(function, TermList(std::move(nested), std::move(index)), shape.type).node,
          shape};
}

Term HasElement(Term array, Term value) {
  if (FieldType(array.type, 0) == kUntyped && !value.is_untyped_null) {
    array = Cast(std::move(array), ArrayOf(HoldsDocuments(value.type) ? kString : value.type));
  }
  CheckComparable(array.type);
  const Type type = SearchType(FieldType(array.type, 0));
  value = AsSought(std::move(value), type);
  // The executor's function finds no NULL, and would take a value that does not fit for one.
  if (!type.is_nested() && IsConstantOf(value, type) && !value.constant->IsNull(0)) {
    return NativeCall("list_contains", TermList(std::move(array), Cast(std::move(value), type)),
                      kBoolean);
  }
  return KernelCall(kHasElement, TermList(std::move(array), MakeArray(TermList(std::move(value)))),
                    kBoolean);
}

}  // namespace thetis::query
