#include "query/lowering/json_rules.h"

#include <optional>
#include <utility>

#include "base/error.h"
#include "query/kernels/json_kernels.h"
#include "query/lowering/coercion.h"
#include "query/lowering/comparison.h"
#include "variant/json_path.h"
#include "variant/value_text.h"

namespace thetis::query::rules {
namespace {

// A document and its paths. Text that is not JSON becomes NULL.
Terms DocumentAndPaths(const Call& call) {
  Terms arguments = call.All();
  Term& document = arguments.front();
  if (!HoldsDocuments(document.type)) {
    if (!document.type.is_text() && !document.is_untyped_null) {
      Fail(ErrorCode::kInvalidArgument,
           "{} takes JSON, a VARIANT or text, and got the type {}. Convert it with to_json.",
           call.syntax.name, Excerpt(document.type.ToString()));
    }
    document = Cast(std::move(document), kJson);
  }
  if (arguments.size() == 1) arguments.push_back(StringTerm("$"));
  for (Term& path : std::span(arguments).subspan(1)) {
    path = Cast(std::move(path), kString);
    // A bad constant is refused even if no row reaches it.
    if (const std::optional<std::string_view> text = TextOf(path)) std::ignore = JsonPath(*text);
  }
  return arguments;
}

}  // namespace

Term JsonExtract(const Call& call, const Type& type) {
  Terms arguments = DocumentAndPaths(call);
  const std::optional<std::string_view> text = TextOf(arguments[1]);
  if (arguments[0].type.is_variant() && arguments.size() == 2 && text) {
    // The leading keys are read as a subscript would read them, straight from storage.
    const JsonPath path(*text);
    if (!path.leading_keys().empty()) {
      const bool is_whole = path.rest() == "$";
      Term value = ReadPath(std::move(arguments[0]), path.leading_keys(),
                            is_whole && type != kJson ? type : kVariant);
      if (is_whole) return Cast(std::move(value), type);
      arguments = TermList(std::move(value), StringTerm(path.rest()));
    }
  }
  return KernelCall(kJsonExtract, std::move(arguments), type);
}

Term JsonType(const Call& call) { return KernelCall(kJsonType, DocumentAndPaths(call), kString); }

Term JsonIsNull(const Call& call) {
  return Compare(ast::Binary::Op::kEqual, JsonType(call), StringTerm("null"));
}

Term JsonExistsPath(const Call& call) {
  return KernelCall(kJsonExists, DocumentAndPaths(call), kBoolean);
}

Term JsonValid(const Call& call) {
  Term value = call[0];
  // The text of a document that is a string has no quotes, and so would not pass.
  if (HoldsDocuments(value.type)) {
    return Cast(KernelCall(kJsonExists, TermList(std::move(value), StringTerm("$")), kBoolean),
                kInt);
  }
  return KernelCall(kJsonValid, TermList(Cast(std::move(value), kString)), kInt);
}

Term ToJson(const Call& call) { return Cast(Coerce(call[0], kVariant), kJson); }

}  // namespace thetis::query::rules
