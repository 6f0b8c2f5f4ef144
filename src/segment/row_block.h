#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "types/column.h"
#include "variant/shredded_documents.h"

namespace thetis {

// Whole rows in memory, as a write has gathered them or a compaction has read them back.
struct RowBlock {
  const Column& column(size_t index) const { return std::get<Column>(columns[index]); }
  const ShreddedDocuments& documents(size_t index) const {
    return std::get<ShreddedDocuments>(columns[index]);
  }

  // About the memory that each row takes.
  Buffer<uint32_t> RowWeights() const;

  size_t row_count = 0;
  std::vector<std::variant<Column, ShreddedDocuments>> columns;
};

// One row in a list of blocks.
struct RowRef {
  uint32_t block;
  uint32_t row;
};

// Rows made of values that lie in a list of blocks.
struct PickedRows {
  // A column's values: those of `rows`, of other rows, or its own. One for each row.
  using Values = std::variant<std::monostate, Buffer<RowRef>, Column>;

  // Where the column's values are in the blocks, unless it has its own.
  std::span<const RowRef> RefsOf(size_t column) const;
  const Column* OwnValuesOf(size_t column) const {
    return columns.empty() ? nullptr : std::get_if<Column>(&columns[column]);
  }
  // About the memory that each row takes in its first `column_count` columns.
  Buffer<uint32_t> Weights(std::span<const RowBlock* const> blocks, size_t column_count) const;

  // Where the keys are.
  Buffer<RowRef> rows;
  // For each column, or empty if every value is that of `rows`.
  std::vector<Values> columns;
};

// Copies some rows of a column that is not a VARIANT.
Column GatherColumn(std::span<const RowBlock* const> blocks, size_t column,
                    std::span<const RowRef> rows);

}  // namespace thetis
