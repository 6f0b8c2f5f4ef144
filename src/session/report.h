#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "query/result_sink.h"
#include "sql/row_choice.h"

// The result of a SHOW that can be long, and takes WHERE, ORDER BY and LIMIT. Its cells are
// computed as they are needed and, as in Doris, are all sent as text.
namespace thetis {

struct ReportCell {
  static ReportCell Number(uint64_t number) { return {std::to_string(number), number}; }
  // In UTC.
  static ReportCell Time(int64_t unix_seconds);
  // As Doris prints it: "1.500 KB".
  static ReportCell Size(uint64_t bytes);

  std::optional<std::string> text;
  // What a cell that shows a quantity is compared by.
  std::optional<uint64_t> number;
};

struct ReportColumn {
  ReportColumn(std::string_view column_name, std::function<ReportCell(size_t row)> compute)
      : name(column_name), cell(std::move(compute)) {}
  // The same in every row: NULL, unless it is given.
  ReportColumn(std::string_view column_name, ReportCell constant = {})
      : name(column_name), cell([same = std::move(constant)](size_t) { return same; }) {}

  std::string_view name;
  std::function<ReportCell(size_t row)> cell;
};

void SendReport(std::span<const ReportColumn> columns, size_t row_count,
                const ast::RowChoice& choice, ResultSink& sink);

}  // namespace thetis
