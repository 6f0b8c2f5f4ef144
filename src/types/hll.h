#pragma once

#include <absl/container/inlined_vector.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace thetis {

// A value of the type HLL: a HyperLogLog sketch, which counts distinct 64-bit hashes. Columns hold
// its bytes (docs/format/sketches.md).
//
// It keeps the hashes themselves, and so is exact, until there are too many. After that its
// standard error is 0.81%. It depends only on the set of hashes, not on how they came together.
class Hll {
 public:
  static constexpr size_t kMaxExact = 1024;

  Hll() = default;
  explicit Hll(uint64_t hash) : hashes_{hash} {}

  // For bytes that Serialize wrote. Fails with kCorruption.
  static Hll Parse(std::string_view bytes);
  // Replaces `out`.
  void Serialize(std::string& out) const;

  uint64_t Estimate() const;
  size_t memory_bytes() const {
    return (hashes_.capacity() * sizeof(uint64_t)) + registers_.size();
  }

  void Add(uint64_t hash);
  void Merge(const Hll& other);

 private:
  void SwitchToRegisters();

  // Ascending. Empty when there are registers.
  absl::InlinedVector<uint64_t, 2> hashes_;
  std::vector<uint8_t> registers_;
};

}  // namespace thetis
