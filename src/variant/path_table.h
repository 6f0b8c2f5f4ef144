#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/buffer.h"
#include "base/unaligned.h"
#include "types/type.h"
#include "variant/shredded_documents.h"

namespace thetis {

// One step of a path, ready for PathTable. Its hash continues its parent's and needs no lookup, so
// all the lookups of a document can be prefetched together.
class PathStep {
 public:
  static constexpr size_t kHeadBytes = 16;

  PathStep() = default;
  // `key` is escaped as in an encoded path, and kHeadBytes are readable from its start.
  [[gnu::always_inline]] PathStep(std::string_view key, uint64_t parent_hash) : key_(key) {
    static constexpr std::string_view kOnesThenZeros(
        "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff"
        "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0",
        2 * kHeadBytes);
    const char* mask = kOnesThenZeros.data() + kHeadBytes - std::min(key.size(), kHeadBytes);
    low_ = LoadFixed<uint64_t>(key.data()) & LoadFixed<uint64_t>(mask);
    high_ = LoadFixed<uint64_t>(key.data() + 8) & LoadFixed<uint64_t>(mask + 8);
    hash_ = Mix(low_ ^ parent_hash, high_ ^ kSpread ^ parent_hash);
    if (key.size() > kHeadBytes) hash_ = HashLongKey(key, hash_);
    hash_ *= kSpread;
  }

  uint64_t hash() const { return hash_; }
  size_t key_size() const { return key_.size(); }

 private:
  friend class PathTable;

  static constexpr uint64_t kSpread = 0x9E3779B97F4A7C15;

  static uint64_t Mix(uint64_t left, uint64_t right) {
    const UInt128 product = UInt128{left} * right;
    return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
  }
  static uint64_t HashLongKey(std::string_view key, uint64_t seed);

  std::string_view key_;
  uint64_t low_ = 0;
  uint64_t high_ = 0;
  uint64_t hash_ = 0;
};

// Numbers the distinct paths of documents as they stream by, in a PathList. Path 0 is the root.
//
// Where keys are ids, remembering them costs much and finds nothing. So the table grows only while
// its paths recur; past that, a path that it lacks gets a new number in each document that has it.
class PathTable {
 public:
  // A path that is remembered. Node 0 is the root.
  struct Node {
    uint64_t key_low;
    uint64_t key_high;
    uint32_t link;  // From LinkOf.
    uint32_t path;
    // These two are the caller's, here because the lookup has just loaded their cache line.
    uint32_t last_seen;
    uint32_t uses;
  };

  // `paths` is empty and outlives the table.
  explicit PathTable(PathList& paths);

  // Its hash is random, so that nobody can choose keys that collide.
  static PathStep Root();

  // A lookup takes three steps, each best done for many paths before the next.
  void Prefetch(const PathStep& step) const { __builtin_prefetch(&slots_[SlotOf(step.hash_)]); }
  // Nearly always the path's node, if it has one. It does not branch.
  [[gnu::always_inline]] uint32_t Guess(const PathStep& step) const {
    const size_t slot = SlotOf(step.hash_);
    const uint32_t first = slots_[slot];
    const uint32_t second = slots_[Following(slot)];
    const uint32_t mismatch = -static_cast<uint32_t>((first & kTagMask) != TagOf(step.hash_));
    const uint32_t id = (first ^ ((first ^ second) & mismatch)) >> kTagBits;
    __builtin_prefetch(&nodes_[id]);
    return id;
  }
  [[gnu::always_inline]] uint32_t Intern(uint32_t parent, const PathStep& step, uint32_t guess) {
    if (Matches(guess, parent, step)) [[likely]]
      return guess;
    return FindOrInsert(parent, step);
  }

  // Call after each document's lookups. It may drop the document's nodes.
  void EndDocument() {
    if (nodes_.size() > allowance_) [[unlikely]]
      GrowOrForget();
    settled_count_ = nodes_.size();
  }

  Node& node(uint32_t id) { return nodes_[id]; }

  // The uses of each path. Ends the table's use.
  Buffer<uint32_t> TakeUses();

  size_t memory_bytes() const {
    return slots_.size_bytes() + nodes_.size_bytes() + hashes_.size_bytes() + uses_.size_bytes();
  }

 private:
  // How many paths are remembered in any case, and how many more for each one that has recurred.
  static constexpr size_t kBaseAllowance = 30'000;
  static constexpr size_t kAllowancePerRecurringPath = 8;

  // A slot holds a node above a few bits of its hash, or 0.
  static constexpr unsigned kTagBits = 6;
  static constexpr uint32_t kTagMask = (1U << kTagBits) - 1;
  static uint32_t TagOf(uint64_t hash) { return (hash >> 28) & kTagMask; }
  uint32_t SlotValue(uint32_t id) const { return (id << kTagBits) | TagOf(hashes_[id]); }

  // The parent's node, and whether the key goes on past its head. No key has a zero byte, so the
  // head tells the size of a shorter one.
  static uint32_t LinkOf(uint32_t parent, const PathStep& step) {
    return (parent * 2) + uint32_t{step.key_.size() > PathStep::kHeadBytes};
  }

  size_t SlotOf(uint64_t hash) const { return hash >> shift_; }
  size_t Following(size_t slot) const { return (slot + 1) & (slots_.size() - 1); }

  [[gnu::always_inline]] bool Matches(uint32_t id, uint32_t parent, const PathStep& step) const {
    const Node& node = nodes_[id];
    const uint64_t difference = (node.key_low ^ step.low_) | (node.key_high ^ step.high_) |
                                (node.link ^ LinkOf(parent, step));
    return difference == 0 && (step.key_.size() <= PathStep::kHeadBytes || HasKey(node, step.key_));
  }
  bool HasKey(const Node& node, std::string_view key) const;
  uint32_t FindOrInsert(uint32_t parent, const PathStep& step);
  size_t FindSlot(uint64_t hash, uint32_t value) const;
  void GrowOrForget();
  void Rehash(size_t slot_count);

  PathList& paths_;
  Buffer<uint32_t> slots_;
  unsigned shift_ = 0;
  // Oldest first; the first settled_count_ are from earlier documents.
  Buffer<Node> nodes_;
  Buffer<uint64_t> hashes_;
  // For each path, once it has no node.
  Buffer<uint32_t> uses_;
  size_t settled_count_ = 1;
  size_t allowance_ = kBaseAllowance;
  size_t forgotten_since_review_ = 0;
};

}  // namespace thetis
