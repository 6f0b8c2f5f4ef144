#pragma once

#include <vector>

#include "catalog/snapshot.h"
#include "query/executor/duckdb.h"

// Where the executor's filters meet partition and bucket pruning.
namespace thetis::query {

// For the optimizer to call with the filters that have reached a scan. It leaves them in place.
void PruneByFilters(duckdb::ClientContext& context, duckdb::LogicalGet& scan,
                    duckdb::FunctionData* binding,
                    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& filters);

// The tablets that planning left, less any that the filters of joins have ruled out since.
std::vector<TabletPlace> TabletsToScan(duckdb::ClientContext& context,
                                       const duckdb::TableFunctionInitInput& input);

}  // namespace thetis::query
