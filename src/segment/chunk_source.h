#pragma once

#include <cstddef>
#include <cstdint>

#include "segment/block_file.h"
#include "segment/encoding/row_set.h"
#include "segment/format.h"
#include "segment/scan_request.h"
#include "segment/segment_reader.h"

namespace thetis {

// One column of one stripe, and where to count what is read of it.
struct ChunkSource {
  ChunkSource(const SegmentReader& reader, size_t stripe, uint32_t column_id, const Type& type,
              ScanCounters& scan_counters)
      : segment(reader),
        chunk(reader.chunk(column_id, type, stripe)),
        stripe_rows(reader.stripes()[stripe].row_count),
        counters(scan_counters) {}

  Extent present_rows() const {
    return chunk[Section::kRows].Part(0, RowSet(chunk.value_count, stripe_rows).size_bytes());
  }
  BlockReader NewReader() const { return {segment.file(), counters.bytes_read}; }
  KeptDirectory directory() const {
    return segment.kept_indexes().Directory(chunk, counters.bytes_read);
  }

  const SegmentReader& segment;
  const Chunk& chunk;
  size_t stripe_rows;
  ScanCounters& counters;
};

}  // namespace thetis
