#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "types/type.h"
#include "types/value_range.h"
#include "variant/path.h"

namespace thetis {

// The most rows in one batch of a scan.
inline constexpr size_t kScanBatchRows = 2048;

// As a ScanColumn's id: a BIGINT that tells apart the rows of one version of a table.
inline constexpr uint32_t kRowIdColumn = UINT32_MAX;

struct ScanColumn {
  uint32_t column_id = 0;
  // In a VARIANT column, the path to read. Empty for the whole document.
  Path path;
  // The stored type or, in a VARIANT column, any type to cast to (variant/variant_cast.h). A path
  // that is absent or JSON null is NULL; a whole document that is JSON null stays a VARIANT.
  Type type;
  // Lets the scan skip rows outside it. It may return them all the same: the caller filters.
  ValueRange range;
  // For a whole VARIANT column, with type BOOLEAN: true wherever it is not NULL, with no document
  // built.
  bool presence_only = false;
};

struct ScanRequest {
  // May be empty, to count rows.
  std::vector<ScanColumn> columns;
  // Lets the scan leave out rows in which every column is NULL.
  bool may_skip_null_rows = false;
  // Also gives the rows that record a deletion in a table with a sequence column.
  bool with_tombstones = false;
};

// What a scan did, for EXPLAIN ANALYZE.
struct ScanCounters {
  uint64_t segments = 0;
  uint64_t stripes = 0;
  uint64_t stripes_skipped = 0;
  uint64_t rows_read = 0;
  uint64_t bytes_read = 0;
  // How VARIANT columns were read: each counts once for a scan column and a stripe.
  uint64_t materialized_reads = 0;
  uint64_t map_shard_reads = 0;
  uint64_t whole_document_reads = 0;
  uint64_t documents_built = 0;

  ScanCounters& operator+=(const ScanCounters& other);
};

}  // namespace thetis
