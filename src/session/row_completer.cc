#include "session/row_completer.h"

#include <algorithm>
#include <utility>

#include "table/table_writer.h"
#include "variant/value_text.h"

namespace thetis {

RowCompleter::RowCompleter(const TableSchema& schema, std::span<const size_t> given,
                           std::chrono::system_clock::time_point now, TableWriter& writer)
    : given_(given), writer_(writer) {
  if (given.size() == schema.columns.size() && std::ranges::is_sorted(given)) return;
  std::string given_set;
  for (const size_t index : given) AddToColumnSet(index, given_set);
  rows_.reserve(schema.columns.size());
  for (size_t i = 0; i < schema.columns.size(); ++i) {
    rows_.emplace_back(schema.columns[i].type);
    if (ColumnSetContains(given_set, i)) continue;
    omitted_.push_back({.index = i, .text = schema.columns[i].DefaultAt(now)});
  }
}

void RowCompleter::Write(std::span<Column> values, size_t row_count) {
  if (rows_.empty()) {
    writer_.Append(values);
    return;
  }
  for (size_t i = 0; i < given_.size(); ++i) std::swap(rows_[given_[i]], values[i]);
  for (const Omitted& omitted : omitted_) Fill(omitted, row_count);
  writer_.Append(rows_);
}

void RowCompleter::Fill(const Omitted& omitted, size_t row_count) {
  Column& column = rows_[omitted.index];
  if (column.size() == row_count) return;
  column.Clear();
  column.Resize(row_count);
  for (size_t row = 0; row < row_count; ++row) {
    if (omitted.text) {
      // CREATE TABLE has checked that it converts.
      ParseValue(column, row, *omitted.text, Fit::kExact);
    } else {
      column.SetNull(row);
    }
  }
}

}  // namespace thetis
