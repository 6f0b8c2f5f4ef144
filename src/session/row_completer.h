#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "catalog/schema.h"
#include "types/column.h"

namespace thetis {

class TableWriter;

// Makes whole rows of the columns that a statement gives. The others get their defaults, or NULL.
class RowCompleter {
 public:
  // `given` are indexes into the schema's columns. It and `writer` outlive this.
  RowCompleter(const TableSchema& schema, std::span<const size_t> given,
               std::chrono::system_clock::time_point now, TableWriter& writer);

  // Writes `row_count` rows, whose `values` are a Column for each given column.
  void Write(std::span<Column> values, size_t row_count);

 private:
  struct Omitted {
    size_t index;
    std::optional<std::string> text;
  };

  void Fill(const Omitted& omitted, size_t row_count);

  std::span<const size_t> given_;
  TableWriter& writer_;
  std::vector<Omitted> omitted_;
  // Empty if the given columns are whole rows already.
  std::vector<Column> rows_;
};

}  // namespace thetis
