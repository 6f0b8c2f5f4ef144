#include "table/computed_columns.h"

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "segment/row_buffer.h"
#include "segment/scan_request.h"
#include "table/auto_increment.h"
#include "table/row_error.h"
#include "table/storage.h"
#include "table/write_rules.h"
#include "variant/document_assembler.h"

namespace thetis {
namespace {

// Its long strings stay in `column`.
Column Slice(const Column& column, size_t begin, size_t count) {
  Column slice(column.type());
  slice.Resize(count);
  const size_t width = WidthOf(column.physical());
  std::memcpy(slice.data(), column.data() + (begin * width), count * width);
  for (size_t row = 0; column.validity() != nullptr && row < count; ++row) {
    if (column.IsNull(begin + row)) slice.SetNull(row);
  }
  return slice;
}

// Builds some documents with only their entries at, under or around `path`.
Column AssembleParts(const ShreddedDocuments& documents, std::string_view path, size_t begin,
                     size_t count) {
  Column parts({.id = TypeId::kVariant});
  parts.Resize(count);
  DocumentAssembler assembler;
  std::vector<ShreddedDocuments::Entry> read;
  for (size_t row = 0; row < count; ++row) {
    const auto entries = documents.rows[begin + row].entries();
    if (entries.empty()) {
      parts.SetNull(row);
      continue;
    }
    read.clear();
    for (const auto& entry : entries) {
      const std::string_view stored = documents.paths[entry.path];
      if (stored.starts_with(path) || path.starts_with(stored)) read.push_back(entry);
    }
    // Any entry keeps the document from being NULL.
    if (read.empty()) read.push_back(entries.front());
    parts.SetString(row, assembler.Assemble(read, documents.paths, 0));
  }
  return parts;
}

}  // namespace

ComputedColumns::ComputedColumns(Storage& storage, const Table& table, const WriteOptions& options)
    : storage_(storage),
      table_id_(table.id),
      schema_(*table.schema),
      options_(options),
      generated_(CompileGeneratedColumns(storage, table)) {
  for (size_t i = 0; i < schema_.columns.size(); ++i) {
    if (schema_.columns[i].auto_increment_start) numbered_column_ = i;
  }
}

void ComputedColumns::Fill(RowBuffer& buffer, size_t first_row) {
  const Rows rows{.buffer = buffer, .begin = first_row, .end = buffer.row_count()};
  if (rows.begin == rows.end) return;
  if (numbered_column_) Number(rows);
  if (!generated_) return;
  if (options_.update == WriteOptions::Update::kFlexibleColumns) CompleteColumnSets(rows);
  for (const auto& generated : *generated_) Generate(*generated, rows);
}

std::optional<int64_t> ComputedColumns::first_id() const {
  const int64_t id = first_id_;
  return id != INT64_MAX ? std::optional(id) : std::nullopt;
}

// The counter passes the values that rows bring, so that it never makes one that replaces them.
void ComputedColumns::Number(const Rows& rows) {
  Column& column = rows.buffer.column(*numbered_column_);
  const std::span<int64_t> ids = column.values<int64_t>();
  int64_t lowest = *schema_.columns[*numbered_column_].auto_increment_start;
  size_t missing = 0;
  for (size_t row = rows.begin; row < rows.end; ++row) {
    if (column.IsNull(row)) {
      ++missing;
    } else if (ids[row] >= lowest) {
      lowest = ids[row] + (ids[row] < INT64_MAX ? 1 : 0);
    }
  }
  int64_t next = storage_.auto_increment().Take(table_id_, lowest, missing);
  if (missing == 0) return;
  for (int64_t first = first_id_; next < first;) {
    if (first_id_.compare_exchange_weak(first, next)) break;
  }
  const std::span<uint64_t> validity = column.MutableValidity();
  for (size_t row = rows.begin; row < rows.end; ++row) {
    if (!column.IsNull(row)) continue;
    ids[row] = next++;
    validity[row / 64] |= uint64_t{1} << (row % 64);
  }
}

void ComputedColumns::CompleteColumnSets(const Rows& rows) const {
  Column& sets = rows.buffer.column(schema_.columns.size());
  std::string set;
  for (size_t row = rows.begin; row < rows.end; ++row) {
    set = sets.GetString(row);
    if (auto refusal = AddGeneratedColumns(schema_, *generated_, set)) {
      throw RowError(ErrorCode::kInvalidArgument, row - rows.begin + 1,
                     schema_.columns[refusal->column].name, std::move(refusal->cause));
    }
    sets.SetString(row, set);
  }
}

void ComputedColumns::Generate(const GeneratedColumn& generated, const Rows& rows) const {
  const size_t index = generated.index();
  rows.buffer.TruncateColumn(index, rows.begin);
  std::vector<Column> inputs;
  for (size_t begin = rows.begin; begin < rows.end; begin += kScanBatchRows) {
    const size_t count = std::min(kScanBatchRows, rows.end - begin);
    inputs.clear();
    for (const auto& [column, path] : generated.inputs()) {
      inputs.push_back(
          schema_.columns[column].type.is_variant()
              ? AssembleParts(rows.buffer.documents(column).added(), path, begin, count)
              : Slice(rows.buffer.column(column), begin, count));
    }
    try {
      const Column values = generated.Compute(inputs, count);
      for (size_t row = 0; values.validity() != nullptr && row < count; ++row) {
        if (!values.IsNull(row) || MayBeNull(index, rows.buffer, begin + row)) continue;
        throw RowError(ErrorCode::kBadValue, row + 1, schema_.columns[index].name,
                       "it is NOT NULL, and its expression gives NULL");
      }
      rows.buffer.AppendToColumn(index, values);
    } catch (const RowError& error) {
      throw error.After(begin - rows.begin);
    }
  }
}

// A value that a partial update does not give is checked if its key turns out to be new.
bool ComputedColumns::MayBeNull(size_t column, RowBuffer& buffer, size_t row) const {
  if (schema_.columns[column].nullable) return true;
  switch (options_.update) {
    case WriteOptions::Update::kWholeRows:
      return false;
    case WriteOptions::Update::kFixedColumns:
      return !ColumnSetContains(options_.given_columns, column);
    case WriteOptions::Update::kFlexibleColumns:
      return !ColumnSetContains(buffer.column(schema_.columns.size()).GetString(row), column);
  }
  std::unreachable();
}

}  // namespace thetis
