#include "variant/path_table.h"

#include <algorithm>
#include <array>
#include <bit>
#include <random>
#include <utility>

#include "base/error.h"
#include "base/hash.h"

namespace thetis {
namespace {

// A collision costs a mispredicted branch, and slots are small, so keep most of them empty.
constexpr size_t kMinSlotsPerPath = 4;
constexpr size_t kInitialSlots = 256;

}  // namespace

uint64_t PathStep::HashLongKey(std::string_view key, uint64_t seed) { return Hash(key, seed); }

PathTable::PathTable(PathList& paths) : paths_(paths) {
  paths_.Add({});
  // No step matches the root, which an empty slot names.
  nodes_.push_back({.link = UINT32_MAX});
  hashes_.push_back(0);
  uses_.push_back(0);
  Rehash(kInitialSlots);
}

PathStep PathTable::Root() {
  static constexpr std::array<char, PathStep::kHeadBytes> kNoKey{};
  static const uint64_t seed = [] {
    std::random_device device;
    return std::uniform_int_distribution<uint64_t>()(device);
  }();
  return {{kNoKey.data(), 0}, seed};
}

Buffer<uint32_t> PathTable::TakeUses() {
  for (const Node& node : nodes_) uses_[node.path] = node.uses;
  return std::move(uses_);
}

bool PathTable::HasKey(const Node& node, std::string_view key) const {
  const std::string_view path = paths_[node.path];
  const size_t parent_bytes = paths_[nodes_[node.link / 2].path].size();
  return path.substr(parent_bytes, path.size() - parent_bytes - 1) == key;
}

uint32_t PathTable::FindOrInsert(uint32_t parent, const PathStep& step) {
  size_t slot = SlotOf(step.hash_);
  for (; slots_[slot] != 0; slot = Following(slot)) {
    const uint32_t id = slots_[slot] >> kTagBits;
    if ((slots_[slot] & kTagMask) == TagOf(step.hash_) && Matches(id, parent, step)) return id;
  }
  if (paths_.size() == ShreddedDocuments::kMaxPaths) {
    Fail(ErrorCode::kInternal, "a write buffer holds too many paths");
  }
  const auto id = static_cast<uint32_t>(nodes_.size());
  const uint32_t path = paths_.AddChild(nodes_[parent].path, step.key_);
  *nodes_.extend(1) = {
      .key_low = step.low_, .key_high = step.high_, .link = LinkOf(parent, step), .path = path};
  hashes_.push_back(step.hash_);
  uses_.push_back(0);
  slots_[slot] = SlotValue(id);
  if (nodes_.size() * kMinSlotsPerPath > slots_.size()) Rehash(slots_.size() * 2);
  return id;
}

// The first slot from the hash's own that holds `value`, which may be 0 for an empty one.
size_t PathTable::FindSlot(uint64_t hash, uint32_t value) const {
  size_t slot = SlotOf(hash);
  while (slots_[slot] != value) slot = Following(slot);
  return slot;
}

void PathTable::GrowOrForget() {
  // A review passes over the table, so it waits for a like number of forgotten paths.
  if (forgotten_since_review_ == 0 || forgotten_since_review_ > allowance_) {
    forgotten_since_review_ = 0;
    const size_t recurring =
        std::ranges::count_if(nodes_, [](const Node& node) { return node.uses > 1; });
    const size_t earned = kBaseAllowance + (recurring * kAllowancePerRecurringPath);
    if (earned > allowance_ + (allowance_ / 8)) allowance_ = earned;
    if (nodes_.size() <= allowance_) return;
  }
  // Taking the newest out first leaves no gap in an older path's probe sequence.
  for (auto id = static_cast<uint32_t>(nodes_.size()); id-- > settled_count_;) {
    slots_[FindSlot(hashes_[id], SlotValue(id))] = 0;
    uses_[nodes_[id].path] = nodes_[id].uses;
  }
  forgotten_since_review_ += nodes_.size() - settled_count_;
  nodes_.resize(settled_count_);
  hashes_.resize(settled_count_);
}

void PathTable::Rehash(size_t slot_count) {
  slots_.assign(slot_count, 0);
  shift_ = 64 - std::countr_zero(slot_count);
  for (uint32_t id = 1; id < nodes_.size(); ++id) slots_[FindSlot(hashes_[id], 0)] = SlotValue(id);
}

}  // namespace thetis
