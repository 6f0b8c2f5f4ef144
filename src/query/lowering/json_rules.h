#pragma once

#include "query/lowering/functions.h"

// The rules of the JSON functions, for the table in functions.cc. docs/json.md describes them.
namespace thetis::query::rules {

// What the paths match, cast to `type`.
Term JsonExtract(const Call& call, const Type& type);
Term JsonType(const Call& call);
Term JsonIsNull(const Call& call);
Term JsonExistsPath(const Call& call);
Term JsonValid(const Call& call);
Term ToJson(const Call& call);

}  // namespace thetis::query::rules
