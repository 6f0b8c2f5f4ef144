#pragma once

#include <span>
#include <string_view>

#include "base/arena.h"
#include "base/buffer.h"
#include "segment/encoding/byte_io.h"

// One page's byte strings: a dictionary where they repeat, packed digits for ids, and zstd where it
// pays. The count is the caller's to store.
namespace thetis {

void EncodeStrings(std::span<const std::string_view> values, Bytes& out);

// The results point into `arena`.
void DecodeStrings(ByteReader& in, Arena& arena, std::span<std::string_view> out);
// Passes `count` strings, at least one, and decodes those from `first` on that fill `out`.
void DecodeSomeStrings(ByteReader& in, size_t count, size_t first, Arena& arena,
                       std::span<std::string_view> out);

}  // namespace thetis
