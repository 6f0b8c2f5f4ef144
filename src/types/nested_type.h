#pragma once

#include <cstddef>
#include <vector>

#include "types/type.h"

// The types ARRAY, MAP and STRUCT.
namespace thetis {

// The most of them within each other, as in Doris.
inline constexpr size_t kMaxTypeDepth = 9;
// The most elements, keys, values and fields that one type declares, at all its levels together.
inline constexpr size_t kMaxTypeFields = 1000;

// The type of a field that can only be NULL, as in [] or struct(NULL). It converts to any other,
// and otherwise acts as a TINYINT, which has no use for a length.
inline const Type kUntyped{.id = TypeId::kTinyInt, .length = 1};

// `id` is kArray, kMap or kStruct. Fails if the type is past a limit, cannot hold one of the
// fields, or has two of one name. Names are put in lower case.
Type NestedType(TypeId id, std::vector<TypeField> fields);
Type ArrayOf(const Type& element);
Type MapOf(const Type& key, const Type& value);

inline const Type& FieldType(const Type& nested, size_t index) {
  return (*nested.fields)[index].type;
}

// Whether both are nested, of one kind and with equally many fields.
bool HaveSameForm(const Type& left, const Type& right);

// With TINYINT for each kUntyped, as a column's type must be.
Type FullyTyped(const Type& type);

}  // namespace thetis
