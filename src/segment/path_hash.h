#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// The hash that places a path in the document map. The map stores 24 bits of it in any case: 8 as
// the choice of a shard, and 16 as a check that rules out other paths. So where a path ends in six
// hexadecimal digits, as ids do, those bits are made from the digits in a way that can be undone,
// and the map need store only the rest of the path, its stem.
namespace thetis {

class PathHash {
 public:
  static constexpr unsigned kBits = 40;
  // A multiple of this many shards lets paths be stored as stems.
  static constexpr size_t kShardMultiple = 256;

  PathHash() = default;
  explicit PathHash(uint64_t bits) : bits_(bits) {}
  static PathHash Of(std::string_view path);

  // The path without its last digits and its terminator, or all of it if it does not end in digits.
  static std::string_view StemOf(std::string_view path);
  static bool IsStem(std::string_view stored) { return !stored.empty() && stored.back() != '\0'; }
  // Replaces `path` with the one that has this stem and this check in this shard.
  static void Restore(std::string_view stem, uint16_t check, size_t shard, size_t shard_count,
                      std::string& path);

  uint64_t bits() const { return bits_; }
  uint16_t check() const { return static_cast<uint16_t>(bits_); }
  size_t ShardAmong(size_t shard_count) const { return ((bits_ >> 16) * shard_count) >> 24; }

 private:
  uint64_t bits_ = 0;
};

}  // namespace thetis
