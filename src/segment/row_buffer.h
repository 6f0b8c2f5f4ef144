#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "segment/row_block.h"
#include "types/column.h"
#include "variant/document_shredder.h"

namespace thetis {

// Rows on their way into segments, in any order. Add a row by adding one value to every column.
class RowBuffer {
 public:
  explicit RowBuffer(std::span<const Type> types);

  // The column at `index`, which is not a VARIANT.
  Column& column(size_t index) { return columns_[index]; }
  // The VARIANT column at `index`.
  DocumentShredder& documents(size_t index) { return *shredders_[index]; }

  // Copies rows given as one Column for each column.
  void Append(std::span<const Column> columns);
  void AppendToColumn(size_t index, const Column& values);

  size_t row_count() const;
  size_t memory_bytes() const;
  // Drops the rows from `rows` on, even if only some columns have them.
  void Truncate(size_t rows);
  void TruncateColumn(size_t index, size_t rows);

  // Ends the buffer's use.
  RowBlock Finish();

 private:
  // A VARIANT column has a shredder, and its Column stays empty.
  std::vector<Column> columns_;
  std::vector<std::unique_ptr<DocumentShredder>> shredders_;
};

}  // namespace thetis
