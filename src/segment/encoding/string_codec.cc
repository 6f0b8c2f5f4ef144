#include "segment/encoding/string_codec.h"

#include <zstd.h>

#include <algorithm>
#include <memory>

#include "base/error.h"
#include "base/hash.h"
#include "segment/encoding/dictionary.h"
#include "segment/encoding/hex_codec.h"
#include "segment/encoding/integer_codec.h"

namespace thetis {
namespace {

constexpr uint8_t kText = 0;
constexpr uint8_t kHexIds = 1;

// A call to zstd costs microseconds, which fewer bytes cannot repay.
constexpr size_t kMinBytesToCompress = 256;

// On the short run of a sparse path, building Huffman tables takes much of the time and saves
// little. A negative level only finds repeats.
int ZstdLevelFor(size_t count, size_t bytes) {
  constexpr size_t kShortCount = 512;
  constexpr size_t kShortBytes = size_t{32} << 10;
  return count < kShortCount && bytes < kShortBytes ? -1 : 1;
}

template <auto kCreate, auto kFree>
auto* ThreadContext() {
  using Context = std::remove_pointer_t<decltype(kCreate())>;
  thread_local const std::unique_ptr<Context, decltype(kFree)> context(kCreate(), kFree);
  if (!context) throw std::bad_alloc();
  return context.get();
}

void EncodePlain(std::span<const std::string_view> values, Bytes& out) {
  thread_local Buffer<int64_t> lengths;
  lengths.resize(values.size());
  size_t total = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    lengths[i] = static_cast<int64_t>(values[i].size());
    total += values[i].size();
  }
  Bytes text(total);
  char* next = text.data();
  for (const std::string_view value : values) next += value.copy(next, value.size());

  const bool one_length =
      std::ranges::all_of(lengths, [](int64_t size) { return size == lengths[0]; });
  PutByte(kHexIds, out);
  if (one_length && TryEncodeHexIds(text.bytes(), values.size(), out)) return;

  out.back() = kText;
  EncodeIntegers(lengths, out);
  if (total >= kMinBytesToCompress) {
    // Too little room makes zstd fail, which is how a saving under an eighth is declined.
    Bytes compressed(total - (total / 8));
    const size_t size = ZSTD_compressCCtx(ThreadContext<ZSTD_createCCtx, ZSTD_freeCCtx>(),
                                          compressed.data(), compressed.size(), text.data(), total,
                                          ZstdLevelFor(values.size(), total));
    if (ZSTD_isError(size) == 0) {
      PutSized({compressed.data(), size}, out);
      return;
    }
  }
  PutSized(text.bytes(), out);
}

void DecodePlain(ByteReader& in, size_t count, size_t first, Arena& arena,
                 std::span<std::string_view> out) {
  const uint8_t form = in.Byte();
  if (form == kHexIds) {
    DecodeHexIds(in, count, first, arena, out);
    return;
  }
  if (form != kText) FailDamaged("strings have an unknown encoding");
  thread_local Buffer<int64_t> lengths;
  lengths.resize(count);
  DecodeIntegers(in, lengths);
  size_t total = 0;
  for (const int64_t length : lengths) total += static_cast<uint32_t>(length);

  const std::string_view stored = in.Sized();
  const bool compressed = stored.size() != total;
  if (compressed && ZSTD_getFrameContentSize(stored.data(), stored.size()) != total) {
    FailDamaged("strings do not have their stated length");
  }
  char* text = arena.Allocate(total);
  if (!compressed) {
    stored.copy(text, total);
  } else if (ZSTD_decompressDCtx(ThreadContext<ZSTD_createDCtx, ZSTD_freeDCtx>(), text, total,
                                 stored.data(), stored.size()) != total) {
    FailDamaged("strings do not decompress");
  }
  for (size_t i = 0; i < first; ++i) text += static_cast<uint32_t>(lengths[i]);
  for (size_t i = 0; i < out.size(); ++i) {
    out[i] = {text, static_cast<uint32_t>(lengths[first + i])};
    text += out[i].size();
  }
}

}  // namespace

void EncodeStrings(std::span<const std::string_view> values, Bytes& out) {
  if (values.empty()) return;
  Dictionary<std::string_view> dictionary;
  if (!dictionary.Build(values, [](std::string_view value) { return Hash(value); })) {
    PutVarint(0, out);
    EncodePlain(values, out);
    return;
  }
  PutVarint(dictionary.values.size(), out);
  EncodePlain(dictionary.values, out);
  EncodeIntegers(dictionary.codes, out);
}

void DecodeStrings(ByteReader& in, Arena& arena, std::span<std::string_view> out) {
  if (!out.empty()) DecodeSomeStrings(in, out.size(), 0, arena, out);
}

void DecodeSomeStrings(ByteReader& in, size_t count, size_t first, Arena& arena,
                       std::span<std::string_view> out) {
  const size_t distinct = in.VarintUpTo(count);
  if (distinct == 0) {
    DecodePlain(in, count, first, arena, out);
    return;
  }
  Buffer<std::string_view> dictionary(distinct);
  DecodePlain(in, distinct, 0, arena, dictionary);
  Buffer<int64_t> codes(count);
  DecodeIntegers(in, codes);
  LookUpCodes<std::string_view>(dictionary, std::span(codes).subspan(first), out);
}

}  // namespace thetis
