#pragma once

#include "query/executor/duckdb.h"

namespace thetis::query {

// Turns a bound plan into the one to run, with the executor's rules and ours.
duckdb::unique_ptr<duckdb::LogicalOperator> Optimize(
    duckdb::Binder& binder, duckdb::unique_ptr<duckdb::LogicalOperator> plan);

}  // namespace thetis::query
