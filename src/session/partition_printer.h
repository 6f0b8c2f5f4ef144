#pragma once

#include <string>

#include "catalog/snapshot.h"

namespace thetis {

// The PARTITION BY clause that recreates a table's partitions, other than the temporary ones, after
// a line break. Empty if it is not partitioned.
std::string PrintPartitionBy(const Table& table);

}  // namespace thetis
