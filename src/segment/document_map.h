#pragma once

#include <cstdint>

// The entries of a chunk whose paths are not materialized: in shards by the hash of their path, row
// by row within a shard, under filters that tell which paths may be there.
namespace thetis {

// An entry of the shard table, which has one more than there are shards. Offsets are in
// Section::kMapShards.
struct MapShardStart {
  uint64_t pages_offset = 0;
  uint32_t rows_offset = 0;
  uint32_t first_entry = 0;
};
static_assert(sizeof(MapShardStart) == 16);

}  // namespace thetis
