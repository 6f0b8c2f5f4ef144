#include "query/kernels/murmur.h"

#include <bit>
#include <boost/hash2/legacy/murmur3.hpp>

#include "base/unaligned.h"

namespace thetis::query {

uint32_t DorisMurmur32(std::string_view bytes) {
  constexpr uint32_t kSeed = 104729;
  boost::hash2::murmur3_32 hash(kSeed);
  hash.update(bytes.data(), bytes.size());
  return hash.result();
}

// One lane of MurmurHash3's 128-bit function, which no library offers alone.
uint64_t DorisMurmur64(std::string_view bytes) {
  const auto scramble = [](uint64_t word) {
    return std::rotl(word * 0x87c37b91114253d5U, 31) * 0x4cf5ad432745937fU;
  };
  const auto fold = [](uint64_t word) { return word ^ (word >> 33U); };

  const size_t size = bytes.size();
  uint64_t hash = 0;
  for (; bytes.size() >= sizeof(uint64_t); bytes.remove_prefix(sizeof(uint64_t))) {
    hash = (std::rotl(hash ^ scramble(LoadFixed<uint64_t>(bytes.data())), 27) * 5) + 0x52dce729;
  }
  uint64_t tail = 0;
  bytes.copy(reinterpret_cast<char*>(&tail), bytes.size());
  hash ^= scramble(tail) ^ size;
  return fold(fold(fold(hash) * 0xff51afd7ed558ccdU) * 0xc4ceb9fe1a85ec53U);
}

}  // namespace thetis::query
