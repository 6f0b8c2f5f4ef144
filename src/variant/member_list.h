#pragma once

#include <simdjson.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/arena.h"
#include "base/buffer.h"
#include "variant/leaf.h"
#include "variant/path_table.h"
#include "variant/variant_builder.h"
#include "variant/variant_view.h"

namespace thetis {

class JsonTokens;

// The most members that one document's objects may have, outside its arrays.
inline constexpr size_t kMaxDocumentMembers = 1'000'000;

// One document at a time: its root and then the members of its objects, in preorder, with repeated
// keys still repeated.
class MemberList {
 public:
  // The tag of a member that has members of its own, and so is no leaf.
  static constexpr LeafTag kObjectTag = 0xFE;

  struct Member {
    PathStep step;
    int64_t word;     // From PackLeaf.
    uint32_t parent;  // In the list.
    uint32_t node;    // The caller's.
    LeafTag tag;
  };

  // The bytes of leaves are copied to `leaf_arena`, and lookups in `table` are prefetched.
  MemberList(Arena& leaf_arena, const PathTable& table);

  // Consumes and fully validates `value`, which lies within `depth` objects or arrays. Throws
  // JsonError. The keys last as long as its text.
  void ListJson(simdjson::ondemand::value value, size_t depth);
  void ListEncoded(const VariantView& value);

  std::span<Member> members() { return members_; }
  size_t leaf_count() const { return members_.size() - object_count_; }
  size_t leaf_bytes() const { return leaf_bytes_; }

 private:
  // A scalar that is yet to be read.
  struct Pending {
    uint32_t member;
    uint32_t token;  // From the first.
  };

  void Begin();
  void MakeRoom(const char* position);
  PathStep StepFor(std::string_view key, uint64_t parent_hash);
  void SetLeaf(Member& member, const Leaf& leaf);
  void ListEncoded(const VariantView& value, size_t path_bytes);
  void ListJsonObject(JsonTokens& tokens, size_t depth);
  void ReadScalars(JsonTokens& tokens, std::span<const Pending> scalars);
  void ReadStrings(JsonTokens& tokens, std::span<const Pending> strings);
  Leaf ReadLeaf(simdjson::ondemand::value value, size_t depth);

  Arena& leaf_arena_;
  const PathTable& table_;
  PathStep root_;
  Buffer<Member> members_;
  size_t object_count_ = 0;
  size_t leaf_bytes_ = 0;

  // Each has a place for every member for which there is room.
  Buffer<Pending> strings_;
  Buffer<Pending> scalars_;
  Arena keys_;
  std::string scratch_;
  VariantBuilder builder_;
};

}  // namespace thetis
