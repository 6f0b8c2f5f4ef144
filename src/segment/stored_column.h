#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "segment/column_reader.h"
#include "segment/format.h"
#include "segment/row_block.h"
#include "segment/scan_request.h"
#include "segment/segment_reader.h"

// Reads columns as the table has them now, from segments of any age.
namespace thetis {

// `read` says what is wanted of `column`. The arguments outlive the reader.
std::unique_ptr<ColumnReader> OpenColumn(const SegmentReader& segment, size_t stripe,
                                         const SegmentColumn& column, const ScanColumn& read,
                                         ScanCounters& counters);

// Reads some rows of a stripe, with documents as entries. `rows` is not empty. If `wanted` is
// given, the columns for which it is false are left without rows.
RowBlock ReadRows(const SegmentReader& segment, const SegmentSchema& schema, size_t stripe,
                  RowList rows, const std::vector<bool>& wanted = {});

}  // namespace thetis
