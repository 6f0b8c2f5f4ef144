#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "base/arena.h"
#include "base/buffer.h"
#include "segment/encoding/byte_io.h"

// UUIDs, trace ids and hashes: strings of one length that differ only in lower-case hexadecimal
// digits. What they share is stored once, and each digit in four bits. For these that is smaller
// than zstd, and several times faster.
namespace thetis {

// `text` is `count` strings of one length, followed by kBufferPadding. Appends nothing and returns
// false if they are not of this kind.
bool TryEncodeHexIds(std::string_view text, size_t count, Bytes& out);

// Passes `count` strings, and decodes those from `first` on that fill `out`, into `arena`.
void DecodeHexIds(ByteReader& in, size_t count, size_t first, Arena& arena,
                  std::span<std::string_view> out);

}  // namespace thetis
