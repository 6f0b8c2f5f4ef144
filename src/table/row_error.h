#pragma once

#include <cstdint>
#include <string>

#include "base/error.h"

namespace thetis {

// A row that a write cannot store. Rows are numbered from 1.
class RowError : public Error {
 public:
  RowError(ErrorCode code, uint64_t row, std::string column, std::string cause);

  uint64_t row() const { return row_; }
  // Empty if no one column is at fault.
  const std::string& column() const { return column_; }
  const std::string& cause() const { return cause_; }
  // "row 3, column `c`: " and the cause.
  std::string Describe() const;
  // The same error in a write that has `rows` more before this row.
  RowError After(uint64_t rows) const { return {code(), row_ + rows, column_, cause_}; }

 private:
  uint64_t row_;
  std::string column_;
  std::string cause_;
};

}  // namespace thetis
