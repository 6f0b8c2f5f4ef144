#pragma once

#include "query/lowering/functions.h"

// The rules of the functions of ARRAY, MAP and STRUCT, for the table in functions.cc.
namespace thetis::query::rules {

Term Array(const Call& call);
Term Map(const Call& call);
Term Struct(const Call& call);
Term NamedStruct(const Call& call);
Term StructElement(const Call& call);
Term Size(const Call& call);
Term ArrayContains(const Call& call);
Term MapKeys(const Call& call);
Term MapValues(const Call& call);
Term MapContainsKey(const Call& call);

}  // namespace thetis::query::rules
