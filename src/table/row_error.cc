#include "table/row_error.h"

#include <fmt/format.h>

#include <string_view>
#include <utility>

namespace thetis {
namespace {

std::string DescribeValue(uint64_t row, std::string_view column, std::string_view cause) {
  if (column.empty()) return fmt::format("row {}: {}", row, cause);
  return fmt::format("row {}, column `{}`: {}", row, column, cause);
}

}  // namespace

RowError::RowError(ErrorCode code, uint64_t row, std::string column, std::string cause)
    : Error(code, fmt::format("The write failed at {}.", DescribeValue(row, column, cause))),
      row_(row),
      column_(std::move(column)),
      cause_(std::move(cause)) {}

std::string RowError::Describe() const { return DescribeValue(row_, column_, cause_); }

}  // namespace thetis
