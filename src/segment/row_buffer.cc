#include "segment/row_buffer.h"

#include <algorithm>

namespace thetis {

RowBuffer::RowBuffer(std::span<const Type> types) {
  for (const Type& type : types) {
    columns_.emplace_back(type);
    shredders_.push_back(type.is_variant() ? std::make_unique<DocumentShredder>() : nullptr);
  }
}

void RowBuffer::Append(std::span<const Column> columns) {
  for (size_t index = 0; index < columns_.size(); ++index) AppendToColumn(index, columns[index]);
}

void RowBuffer::AppendToColumn(size_t index, const Column& values) {
  if (!shredders_[index]) {
    columns_[index].Append(values);
    return;
  }
  for (size_t row = 0; row < values.size(); ++row) {
    if (values.IsNull(row)) {
      shredders_[index]->AddNull();
    } else {
      shredders_[index]->AddEncoded(values.GetString(row));
    }
  }
}

size_t RowBuffer::row_count() const {
  return shredders_[0] ? shredders_[0]->row_count() : columns_[0].size();
}

size_t RowBuffer::memory_bytes() const {
  size_t bytes = 0;
  for (size_t index = 0; index < columns_.size(); ++index) {
    bytes += shredders_[index] ? shredders_[index]->memory_bytes() : columns_[index].memory_bytes();
  }
  return bytes;
}

void RowBuffer::Truncate(size_t rows) {
  for (size_t index = 0; index < columns_.size(); ++index) TruncateColumn(index, rows);
}

void RowBuffer::TruncateColumn(size_t index, size_t rows) {
  if (shredders_[index]) shredders_[index]->Truncate(rows);
  columns_[index].Resize(std::min(rows, columns_[index].size()));
}

RowBlock RowBuffer::Finish() {
  RowBlock block{.row_count = row_count()};
  for (size_t index = 0; index < columns_.size(); ++index) {
    if (shredders_[index]) {
      block.columns.emplace_back(shredders_[index]->Finish());
    } else {
      block.columns.emplace_back(std::move(columns_[index]));
    }
  }
  return block;
}

}  // namespace thetis
