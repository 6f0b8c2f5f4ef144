#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/arena.h"
#include "base/buffer.h"
#include "segment/path_hash.h"
#include "variant/shredded_documents.h"
#include "variant/variant_layout.h"

namespace thetis {

// One numbering, in order, for those paths of several blocks of a column that could be
// materialized. The rare ones are neither sorted nor matched up. The blocks must outlive it.
class PathUnion {
 public:
  static constexpr uint32_t kRare = UINT32_MAX;

  struct Member {
    StoredBytes path;
    PathHash hash;
    // About how many entries have it, in all the blocks.
    uint32_t uses;
    // The fewest entries in a stripe for which it is materialized.
    uint8_t min_uses;
    bool in_template;
  };

  PathUnion(std::span<const ShreddedDocuments* const> blocks, const VariantLayout& layout);

  size_t size() const { return members_.size(); }
  const Member& operator[](size_t id) const { return members_[id]; }

  // About how many entries have a rare path, in all the blocks.
  size_t rare_uses() const { return rare_uses_; }

  // By a block's path numbers: these numbers or kRare, and the hashes.
  std::span<const uint32_t> ids_in(size_t block) const { return ids_[block]; }
  std::span<const PathHash> hashes_in(size_t block) const { return hashes_[block]; }

 private:
  Buffer<uint32_t> SortMembers();

  Buffer<Member> members_;
  size_t rare_uses_ = 0;
  // The members' bytes, in the order in which every stripe reads them.
  Arena sorted_paths_;
  std::vector<Buffer<uint32_t>> ids_;
  std::vector<Buffer<PathHash>> hashes_;
};

}  // namespace thetis
