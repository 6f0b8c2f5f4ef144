#include "query/lowering/nested_rules.h"

#include <algorithm>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "query/lowering/coercion.h"
#include "query/lowering/nested.h"
#include "sql/limits.h"
#include "types/nested_type.h"

namespace thetis::query::rules {
namespace {

// The first argument, which must be of one of these kinds, or NULL.
Term Subject(const Call& call, std::initializer_list<TypeId> kinds, std::string_view expected) {
  Term term = call[0];
  if (std::ranges::contains(kinds, term.type.id)) return term;
  if (term.is_untyped_null && *kinds.begin() != TypeId::kStruct) {
    const bool is_map = *kinds.begin() == TypeId::kMap;
    return Cast(std::move(term), is_map ? MapOf(kUntyped, kUntyped) : ArrayOf(kUntyped));
  }
  Fail(ErrorCode::kInvalidArgument, "{} takes {}, and got the type {}. Cast the value first.",
       call.syntax.name, expected, Excerpt(term.type.ToString()));
}

// Every other argument, from `first` on.
Terms Alternate(const Call& call, size_t first) {
  if (call.size() % 2 != 0) {
    Fail(ErrorCode::kInvalidArgument, "{} takes its arguments in pairs, and got {}.",
         call.syntax.name, call.size());
  }
  Terms terms;
  for (size_t i = first; i < call.size(); i += 2) terms.push_back(call[i]);
  return terms;
}

Term MapField(const Call& call, const std::string& native, size_t field) {
  Term map = Subject(call, {TypeId::kMap}, "a MAP");
  const Type type = ArrayOf(FieldType(map.type, field));
  return NativeCall(native, TermList(std::move(map)), type);
}

}  // namespace

Term Array(const Call& call) { return MakeArray(call.All()); }

Term Map(const Call& call) { return MakeMap(Alternate(call, 0), Alternate(call, 1)); }

Term Struct(const Call& call) {
  std::vector<std::string> names;
  for (size_t i = 1; i <= call.size(); ++i) names.push_back("col" + std::to_string(i));
  return MakeStruct(names, call.All());
}

Term NamedStruct(const Call& call) {
  std::vector<std::string> names;
  for (const Term& name : Alternate(call, 0)) {
    const std::string_view text = TextOf(name).value_or("");
    if (text.empty() || text.size() > kMaxNameBytes || text.contains('\0')) {
      Fail(ErrorCode::kInvalidArgument,
           "Argument {} of named_struct must be a name in quotes, of 1 to {} bytes.",
           (2 * names.size()) + 1, kMaxNameBytes);
    }
    names.emplace_back(text);
  }
  return MakeStruct(names, Alternate(call, 1));
}

Term StructElement(const Call& call) {
  return ElementOf(Subject(call, {TypeId::kStruct}, "a STRUCT"), call[1]);
}

Term Size(const Call& call) {
  Term term = Subject(call, {TypeId::kArray, TypeId::kMap}, "an ARRAY or a MAP");
  const std::string native = term.type.id == TypeId::kMap ? "cardinality" : "array_length";
  return NativeCall(native, TermList(std::move(term)), kBigInt);
}

Term ArrayContains(const Call& call) {
  return HasElement(Subject(call, {TypeId::kArray}, "an ARRAY"), call[1]);
}

Term MapKeys(const Call& call) { return MapField(call, "map_keys", 0); }

Term MapValues(const Call& call) { return MapField(call, "map_values", 1); }

Term MapContainsKey(const Call& call) { return HasElement(MapKeys(call), call[1]); }

}  // namespace thetis::query::rules
