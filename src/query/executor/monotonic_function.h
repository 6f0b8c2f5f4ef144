#pragma once

#include "query/executor/duckdb.h"
#include "table/value_set.h"
#include "types/type.h"

namespace thetis::query {

// The column of which `expression` is a function that never falls as the column rises, such as the
// column itself or year(date_add(column, INTERVAL 1 DAY)). Null if it is no such function.
const duckdb::Expression* FindMonotonicInput(const duckdb::Expression& expression);

// The values, other than NULL, of a column of `type` for which such a `function` may give one of
// `results`. They are found by running it, so they agree with whatever the executor computes.
ValueSet Preimage(duckdb::ClientContext& context, const duckdb::Expression& function,
                  const Type& type, const ValueSet& results);

}  // namespace thetis::query
