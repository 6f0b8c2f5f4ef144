#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "catalog/schema.h"
#include "segment/row_block.h"
#include "table/block_keys.h"
#include "table/update_rule.h"

// The meaning of the key models: how the rows of one key become one.
namespace thetis {

// The rule of each block of new rows. Later blocks hold rows that the table has stored.
using UpdateRules = std::span<const UpdateRule* const>;

struct FoldedRows {
  // A row for each group that is not stale.
  PickedRows picked;
  // Those of them that delete their key.
  std::vector<uint32_t> tombstones;
  // The groups whose stored row stands, since every new one has a lower sequence.
  std::vector<uint32_t> stale_groups;
};

// The columns that FoldRows needs of stored rows.
std::vector<bool> ColumnsToFold(const TableSchema& schema, UpdateRules rules);

// A group is a key's stored row, if it has one and a column of it is needed, and then its new rows.
// Fails if a partial update cannot make a new row, or a sum overflows.
FoldedRows FoldRows(const TableSchema& schema, Blocks blocks, UpdateRules rules,
                    const KeyGroups& groups);

}  // namespace thetis
