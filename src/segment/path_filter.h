#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/buffer.h"
#include "segment/block_file.h"

// A Bloom filter of hashes, in lines of 64 bytes so that a test reads one block of the file.
namespace thetis {

// Appends nothing if there are no hashes.
void EncodePathFilter(std::span<const uint64_t> hashes, size_t bits_per_hash, Bytes& out);

bool PathFilterMayContain(BlockReader& reader, Extent filter, uint64_t hash);
bool PathFilterMayContain(std::string_view filter, uint64_t hash);
// Replaces `passed` with those of `positions` whose hash the filter may contain.
void SiftThroughPathFilter(std::string_view filter, std::span<const uint64_t> hashes,
                           std::span<const uint32_t> positions, Buffer<uint32_t>& passed);

}  // namespace thetis
