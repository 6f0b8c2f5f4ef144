#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "sql/partition_statement.h"
#include "table/partition_layout.h"

// Checks PARTITION BY and the definitions of partitions, and turns them into the catalog's terms.
namespace thetis {

// For a schema that has its columns and keys.
Partitioning BuildPartitioning(const ast::PartitionBy& by, const TableSchema& schema);

// Turns definitions into partitions and adds them to a layout, which checks that they fit.
struct PartitionBuilder {
  // `bucket_count` is for those that give none.
  std::vector<PartitionSpec> Build(const ast::PartitionDefinition& definition,
                                   uint32_t bucket_count) const;

  const TableSchema& schema;
  PartitionLayout& layout;
  bool is_temporary = false;
  std::vector<std::string>& warnings;
};

// Gives a table from Catalog::NewTable the partitions that `by` defines.
void AddDefinedPartitions(const ast::PartitionBy& by, Catalog& catalog, Table& table,
                          std::vector<std::string>& warnings);

}  // namespace thetis
