#include "segment/path_hash.h"

#include <optional>

#include "base/hash.h"
#include "base/unaligned.h"

namespace thetis {
namespace {

// Six digits and the terminator.
constexpr size_t kTailBytes = 7;
constexpr uint64_t kEachDigit = 0x0000010101010101;
constexpr uint32_t kTailMask = 0xFFFFFF;
// Spreads ids that count up over the shards.
constexpr uint32_t kScatter = 0x9E3779;
constexpr uint32_t kGather = 0xB382C9;
static_assert(((kScatter * kGather) & kTailMask) == 1);

// From a value in each of six bytes to the bytes of a tail.
uint64_t Spell(uint64_t values) {
  const uint64_t letters = ((values + (kEachDigit * 6)) >> 4) & kEachDigit;
  return values + (kEachDigit * '0') + (letters * ('a' - '0' - 10));
}

// The number that the last six digits of a longer key spell, the first digit lowest.
std::optional<uint32_t> TailOf(std::string_view path) {
  if (path.size() <= kTailBytes || path[path.size() - kTailBytes - 1] == '\0') return std::nullopt;
  const uint64_t tail = LoadFixed<uint64_t>(path.data() + path.size() - sizeof(uint64_t)) >> 8;
  uint64_t values =
      ((tail & (kEachDigit * 15)) + (((tail >> 6) & kEachDigit) * 9)) & (kEachDigit * 15);
  if (Spell(values) != tail) return std::nullopt;
  values = (values | (values >> 4)) & 0x00FF00FF00FF;
  return (values & 0xFF) | ((values >> 8) & 0xFF00) | ((values >> 16) & 0xFF0000);
}

}  // namespace

PathHash PathHash::Of(std::string_view path) {
  const std::optional<uint32_t> tail = TailOf(path);
  if (!tail) return PathHash(Hash(path) >> (64 - kBits));
  const uint64_t stem_hash = Hash({path.data(), path.size() - kTailBytes});
  const uint64_t stored = (stem_hash + (uint64_t{*tail} * kScatter)) & kTailMask;
  const uint64_t middle = ((stem_hash ^ *tail) * 0x9E3779B97F4A7C15) >> 48;
  return PathHash((stored >> 16 << 32) | (middle << 16) | (stored & 0xFFFF));
}

std::string_view PathHash::StemOf(std::string_view path) {
  if (TailOf(path)) path.remove_suffix(kTailBytes);
  return path;
}

void PathHash::Restore(std::string_view stem, uint16_t check, size_t shard, size_t shard_count,
                       std::string& path) {
  const uint64_t stored = ((shard * kShardMultiple / shard_count) << 16) | check;
  const uint64_t tail = (stored - Hash(stem)) * kGather;
  const uint64_t pairs = (tail & 0xFF) | ((tail & 0xFF00) << 8) | ((tail & 0xFF0000) << 16);
  const uint64_t bytes = Spell((pairs | (pairs << 4)) & (kEachDigit * 15));
  path.assign(stem).append(reinterpret_cast<const char*>(&bytes), kTailBytes);
}

}  // namespace thetis
