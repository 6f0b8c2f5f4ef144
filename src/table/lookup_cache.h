#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "segment/format.h"
#include "segment/lookup_page.h"
#include "segment/segment_reader.h"

namespace thetis {

// A page, and which rows of its stripe it holds.
struct CachedPage {
  bool Holds(size_t row) const { return row >= begin && row < end; }

  uint32_t begin = 0;
  uint32_t end = 0;
  std::shared_ptr<const LookupPage> values;
};

// Keeps the pages that lookups by key have read, so that another value of one takes no read and no
// decoding. Segments never change, so nothing here goes stale. Thread-safe.
class LookupCache {
 public:
  explicit LookupCache(size_t memory_limit_bytes);
  ~LookupCache();

  // The page with a row of a stripe. The column is not a VARIANT.
  CachedPage Get(uint64_t segment_id, const SegmentReader& segment, uint32_t stripe,
                 const SegmentColumn& column, size_t row);

  size_t memory_bytes() const;

 private:
  class Shard;

  std::vector<Shard> shards_;
  size_t shard_limit_bytes_;
};

}  // namespace thetis
