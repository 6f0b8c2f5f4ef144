#include "types/hll.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>

#include "base/error.h"

namespace thetis {
namespace {

// The first byte.
enum class Form : uint8_t { kHashes = 0, kRegisters = 1 };

// The low bits of a hash choose a register, which keeps the highest rank of the other bits.
constexpr unsigned kIndexBits = 14;
constexpr size_t kRegisters = size_t{1} << kIndexBits;
constexpr unsigned kMaxRank = 64 - kIndexBits + 1;

// The estimator is the "improved" one of Otmar Ertl's "New cardinality estimation algorithms for
// HyperLogLog sketches", which needs no tables of bias. This series is its sigma, the correction
// for the share of registers that are zero. Its tau, for full ones, matters only near 2^64 hashes.
double Sigma(double share) {
  double sum = share;
  double weight = 1;
  while (true) {
    share *= share;
    const double next = sum + (share * weight);
    if (next == sum) return sum;
    sum = next;
    weight *= 2;
  }
}

}  // namespace

Hll Hll::Parse(std::string_view bytes) {
  if (!bytes.empty()) {
    const auto form = static_cast<Form>(bytes.front());
    bytes.remove_prefix(1);
    Hll hll;
    if (form == Form::kHashes && bytes.size() % sizeof(uint64_t) == 0) {
      hll.hashes_.resize(bytes.size() / sizeof(uint64_t));
      std::memcpy(hll.hashes_.data(), bytes.data(), bytes.size());
      return hll;
    }
    if (form == Form::kRegisters && bytes.size() == kRegisters) {
      hll.registers_.assign(bytes.begin(), bytes.end());
      return hll;
    }
  }
  Fail(ErrorCode::kCorruption, "A stored HLL is malformed.");
}

void Hll::Serialize(std::string& out) const {
  out.assign(1, static_cast<char>(registers_.empty() ? Form::kHashes : Form::kRegisters));
  if (registers_.empty()) {
    out.append(reinterpret_cast<const char*>(hashes_.data()), hashes_.size() * sizeof(uint64_t));
  } else {
    out.append(reinterpret_cast<const char*>(registers_.data()), kRegisters);
  }
}

uint64_t Hll::Estimate() const {
  if (registers_.empty()) return hashes_.size();
  std::array<uint32_t, UINT8_MAX + 1> with_rank{};
  for (const uint8_t rank : registers_) ++with_rank[rank];
  constexpr double kCount = kRegisters;
  double sum = 0;
  for (unsigned rank = kMaxRank; rank > 0; --rank) sum = (sum + with_rank[rank]) / 2;
  sum += kCount * Sigma(with_rank[0] / kCount);
  return static_cast<uint64_t>(std::llround(kCount * kCount / (2 * std::numbers::ln2 * sum)));
}

void Hll::Add(uint64_t hash) {
  if (!registers_.empty()) {
    constexpr uint64_t kStop = uint64_t{1} << (kMaxRank - 1);
    const auto rank = static_cast<uint8_t>(std::countr_zero((hash >> kIndexBits) | kStop) + 1);
    uint8_t& highest = registers_[hash % kRegisters];
    highest = std::max(highest, rank);
    return;
  }
  const auto* place = std::ranges::lower_bound(hashes_, hash);
  if (place == hashes_.end() || *place != hash) hashes_.insert(place, hash);
  if (hashes_.size() > kMaxExact) SwitchToRegisters();
}

void Hll::Merge(const Hll& other) {
  for (const uint64_t hash : other.hashes_) Add(hash);
  if (other.registers_.empty()) return;
  if (registers_.empty()) SwitchToRegisters();
  std::ranges::transform(registers_, other.registers_, registers_.begin(), std::ranges::max);
}

void Hll::SwitchToRegisters() {
  registers_.resize(kRegisters);
  for (const uint64_t hash : hashes_) Add(hash);
  hashes_.clear();
  hashes_.shrink_to_fit();
}

}  // namespace thetis
