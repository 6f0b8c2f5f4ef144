#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "catalog/schema.h"
#include "segment/row_block.h"
#include "table/write_options.h"

namespace thetis {

// Which columns a write's rows replace, in a schema that may be later than the write's own.
class UpdateRule {
 public:
  // The options outlive it.
  UpdateRule(const TableSchema& now, const TableSchema& written, const WriteOptions& options);

  bool is_partial() const { return !sources_.empty(); }
  bool refuses_new_keys() const { return is_partial() && options_.refuses_new_keys; }

  bool AlwaysGives(size_t column) const { return !is_partial() || sources_[column] == kAlways; }
  bool Gives(const RowBlock& block, size_t row, size_t column) const {
    if (AlwaysGives(column)) return true;
    return sources_[column] != kNever &&
           ColumnSetContains(block.column(block.columns.size() - 1).GetString(row),
                             sources_[column]);
  }

 private:
  static constexpr uint32_t kAlways = UINT32_MAX;
  static constexpr uint32_t kNever = UINT32_MAX - 1;

  const WriteOptions& options_;
  // For each column of a partial update: one of those two, or its bit in a row's column set.
  std::vector<uint32_t> sources_;
};

}  // namespace thetis
