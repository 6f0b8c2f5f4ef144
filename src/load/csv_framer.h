#pragma once

#include <cstdint>

#include "load/csv_dialect.h"
#include "load/framer.h"

namespace thetis {

// Lists the rows of a CSV body, without their line ends. Skipped and empty lines are not rows.
class CsvFramer final : public Framer {
 public:
  // The dialect must outlive it.
  explicit CsvFramer(const CsvDialect& dialect)
      : dialect_(dialect), lines_to_skip_(dialect.skipped_lines) {}

  size_t Scan(BodyChunk& chunk) override { return ScanRows(chunk, false); }
  void ScanLast(BodyChunk& chunk) override { ScanRows(chunk, true); }
  std::string_view line_end() const override { return dialect_.line_end; }
  bool rows_start_lines() const override { return true; }

 private:
  size_t ScanRows(BodyChunk& chunk, bool ends_body);

  const CsvDialect& dialect_;
  uint64_t lines_to_skip_;
  bool at_body_start_ = true;
};

}  // namespace thetis
