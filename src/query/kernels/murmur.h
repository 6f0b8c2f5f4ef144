#pragma once

#include <cstdint>
#include <string_view>

// The hashes of bitmap_hash and bitmap_hash64. They give Doris's values, so bitmaps that were made
// there can be combined with new ones.
namespace thetis::query {

uint32_t DorisMurmur32(std::string_view bytes);
uint64_t DorisMurmur64(std::string_view bytes);

}  // namespace thetis::query
