#include "types/nested_type.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <memory>
#include <set>
#include <string_view>
#include <utility>

#include "base/error.h"

namespace thetis {
namespace {

struct Extent {
  size_t depth = 0;
  size_t fields = 0;
};

Extent Measure(const Type& type) {
  Extent extent;
  if (!type.is_nested()) return extent;
  for (const TypeField& field : *type.fields) {
    const Extent inner = Measure(field.type);
    extent.depth = std::max(extent.depth, inner.depth + 1);
    extent.fields += inner.fields + 1;
  }
  return extent;
}

void CheckField(const Type& type) {
  if (type.is_variant() || type.id == TypeId::kJson || type.is_sketch()) {
    Fail(ErrorCode::kUnsupported,
         "A {} inside an ARRAY, MAP or STRUCT is not supported. Use STRING or another type.",
         absl::AsciiStrToUpper(type.ToString()));
  }
}

}  // namespace

Type NestedType(TypeId id, std::vector<TypeField> fields) {
  if (id == TypeId::kMap && fields.front().type.is_nested()) {
    Fail(ErrorCode::kInvalidArgument, "The key of a MAP cannot be an ARRAY, MAP or STRUCT.");
  }
  std::set<std::string_view> names;
  for (TypeField& field : fields) {
    CheckField(field.type);
    absl::AsciiStrToLower(&field.name);
    if (id == TypeId::kStruct && !names.insert(field.name).second) {
      Fail(ErrorCode::kInvalidArgument, "A STRUCT names the field '{}' twice. Rename one.",
           Excerpt(field.name));
    }
  }
  Type type{.id = id, .fields = std::make_shared<const std::vector<TypeField>>(std::move(fields))};
  const Extent extent = Measure(type);
  if (extent.depth > kMaxTypeDepth || extent.fields > kMaxTypeFields) {
    Fail(ErrorCode::kLimitExceeded,
         "ARRAY, MAP and STRUCT nest at most {} deep and have at most {} fields in all. A VARIANT "
         "holds more.",
         kMaxTypeDepth, kMaxTypeFields);
  }
  return type;
}

Type ArrayOf(const Type& element) { return NestedType(TypeId::kArray, {{.type = element}}); }

Type MapOf(const Type& key, const Type& value) {
  return NestedType(TypeId::kMap, {{.type = key}, {.type = value}});
}

bool HaveSameForm(const Type& left, const Type& right) {
  return left.is_nested() && left.id == right.id && left.fields->size() == right.fields->size();
}

Type FullyTyped(const Type& type) {
  if (!type.is_nested()) return type == kUntyped ? Type{.id = TypeId::kTinyInt} : type;
  std::vector<TypeField> fields = *type.fields;
  for (TypeField& field : fields) field.type = FullyTyped(field.type);
  return NestedType(type.id, std::move(fields));
}

}  // namespace thetis
