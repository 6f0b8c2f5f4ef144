#include "segment/path_union.h"

#include <absl/container/flat_hash_map.h>
#include <absl/hash/hash.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <string>

#include "segment/key_sorter.h"
#include "variant/path.h"

namespace thetis {
namespace {

// Below this a run costs more to list, and to probe for whole documents, than it saves.
constexpr uint8_t kMinUsesInDocMode = 4;
constexpr size_t kPrefetchDistance = 32;

bool IsInTemplate(StoredBytes stored, const VariantLayout& layout) {
  if (layout.fields.empty()) return false;
  Path keys;
  std::string_view path = stored.view();
  for (std::string scratch; !path.empty();) keys.emplace_back(TakeFirstKey(path, scratch));
  return layout.FindField(keys) != nullptr;
}

// Counts uses by hash, with no keys. It may overestimate, never the reverse.
class UseCounter {
 public:
  explicit UseCounter(size_t paths) { counts_.assign(std::bit_ceil(2 * paths), 0); }

  void Add(PathHash hash, uint32_t uses) {
    uint8_t& count = counts_[PlaceOf(hash)];
    count = std::min<uint64_t>(uint64_t{count} + uses, UINT8_MAX);
  }
  uint8_t operator[](PathHash hash) const { return counts_[PlaceOf(hash)]; }

  // For a pass over `hashes` that has come to `index`.
  void PrefetchAhead(std::span<const PathHash> hashes, size_t index) const {
    __builtin_prefetch(
        &counts_[PlaceOf(hashes[std::min(index + kPrefetchDistance, hashes.size() - 1)])]);
  }

 private:
  size_t PlaceOf(PathHash hash) const { return hash.bits() & (counts_.size() - 1); }

  Buffer<uint8_t> counts_;
};

struct HashedPath {
  bool operator==(const HashedPath& other) const { return path == other.path; }

  std::string_view path;
  PathHash hash;
};

struct StoredHash {
  size_t operator()(const HashedPath& key) const { return absl::HashOf(key.hash.bits()); }
};

}  // namespace

PathUnion::PathUnion(std::span<const ShreddedDocuments* const> blocks,
                     const VariantLayout& layout) {
  size_t listed = 0;
  for (const ShreddedDocuments* block : blocks) listed += block->paths.size();
  UseCounter uses(listed);
  for (const ShreddedDocuments* block : blocks) {
    const PathList& paths = block->paths;
    const std::span<PathHash> hashes = hashes_.emplace_back(paths.size());
    for (size_t local = 0; local < hashes.size(); ++local) {
      paths.stored(std::min(local + kPrefetchDistance, hashes.size() - 1)).Prefetch();
      hashes[local] = PathHash::Of(paths[local]);
    }
    for (size_t local = 0; local < hashes.size(); ++local) {
      uses.PrefetchAhead(hashes, local);
      uses.Add(hashes[local], block->path_uses[local]);
    }
  }

  absl::flat_hash_map<HashedPath, uint32_t, StoredHash> known;
  Buffer<uint32_t> candidates;
  for (const ShreddedDocuments* block : blocks) {
    const PathList& paths = block->paths;
    const std::span<const PathHash> hashes = hashes_[ids_.size()];
    Buffer<uint32_t>& ids = ids_.emplace_back();
    ids.assign(hashes.size(), kRare);
    candidates.clear();
    for (uint32_t local = 0; local < hashes.size(); ++local) {
      uses.PrefetchAhead(hashes, local);
      if (block->path_uses[local] == 0) continue;
      if (uses[hashes[local]] >= kMinUsesInDocMode || !layout.doc_mode ||
          IsInTemplate(paths.stored(local), layout)) {
        candidates.push_back(local);
      } else {
        rare_uses_ += block->path_uses[local];
      }
    }

    for (size_t i = 0; i < candidates.size(); ++i) {
      paths.stored(candidates[std::min(i + kPrefetchDistance, candidates.size() - 1)]).Prefetch();
      const uint32_t local = candidates[i];
      const auto [found, is_new] =
          known.try_emplace({paths[local], hashes[local]}, members_.size());
      if (is_new) {
        const bool in_template = IsInTemplate(paths.stored(local), layout);
        members_.push_back(
            {.path = paths.stored(local),
             .hash = hashes[local],
             .min_uses = layout.doc_mode && !in_template ? kMinUsesInDocMode : uint8_t{1},
             .in_template = in_template});
      }
      ids[local] = found->second;
      members_[found->second].uses += block->path_uses[local];
    }
  }

  const Buffer<uint32_t> ranks = SortMembers();
  for (Buffer<uint32_t>& ids : ids_) {
    for (uint32_t& id : ids) {
      if (id != kRare) id = ranks[id];
    }
  }
}

// Puts the members in order, and returns where each has gone.
Buffer<uint32_t> PathUnion::SortMembers() {
  Buffer<uint32_t> order(members_.size());
  std::ranges::iota(order, 0);
  SortByKey(order, [&](uint32_t id) { return members_[id].path.view(); });

  Buffer<Member> sorted(order.size());
  Buffer<uint32_t> ranks(order.size());
  for (uint32_t rank = 0; rank < order.size(); ++rank) {
    sorted[rank] = members_[order[rank]];
    sorted[rank].path = StoredBytes::Copy(sorted[rank].path.view(), sorted_paths_);
    ranks[order[rank]] = rank;
  }
  members_ = std::move(sorted);
  return ranks;
}

}  // namespace thetis
