#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/arena.h"
#include "base/buffer.h"
#include "variant/leaf.h"
#include "variant/stored_bytes.h"

namespace thetis {

// An object whose encoded path is longer than this stays whole, as one leaf. Otherwise a long key
// would be repeated in the path of everything under it.
inline constexpr size_t kMaxShreddedObjectPathBytes = 256;

// Encoded paths (variant/path.h), numbered from 0. A path may be listed more than once.
class PathList {
 public:
  size_t size() const { return paths_.size(); }
  std::string_view operator[](size_t id) const { return paths_[id].view(); }
  StoredBytes stored(size_t id) const { return paths_[id]; }
  size_t memory_bytes() const { return memory_bytes_; }

  uint32_t Add(std::string_view path) { return Add(StoredBytes::Copy(path, arena_), path.size()); }
  // Adds the path of `parent` followed by one key, escaped but not terminated.
  uint32_t AddChild(uint32_t parent, std::string_view escaped_key) {
    const std::string_view start = (*this)[parent];
    const size_t size = start.size() + escaped_key.size() + 1;
    const StoredBytes path = StoredBytes::Allocate(size, arena_);
    start.copy(path.data(), start.size());
    escaped_key.copy(path.data() + start.size(), escaped_key.size());
    path.data()[size - 1] = '\0';
    return Add(path, size);
  }

 private:
  uint32_t Add(StoredBytes path, size_t size) {
    paths_.push_back(path);
    memory_bytes_ += sizeof(path) + sizeof(uint32_t) + size;
    return static_cast<uint32_t>(paths_.size() - 1);
  }

  Arena arena_;
  Buffer<StoredBytes> paths_;
  size_t memory_bytes_ = 0;
};

// A leaf in a tag and one word. Its bytes are copied to `arena`, and the word names them.
inline int64_t PackLeaf(const Leaf& leaf, Arena& arena) {
  return HasBytes(leaf.tag) ? StoredBytes::Copy(leaf.bytes, arena).word() : leaf.word;
}

inline std::string_view UnpackBytes(int64_t word) { return StoredBytes::FromWord(word).view(); }

// Documents as sets of (path, leaf) entries, a row each. A row without entries is SQL NULL.
struct ShreddedDocuments {
  static constexpr size_t kMaxPaths = size_t{1} << 26;

  struct [[gnu::packed, gnu::aligned(4)]] Entry {
    Leaf leaf() const {
      if (HasBytes(tag)) return {.tag = static_cast<LeafTag>(tag), .bytes = UnpackBytes(word)};
      return {.tag = static_cast<LeafTag>(tag), .word = word};
    }

    int64_t word;  // From PackLeaf.
    uint32_t path : 26;
    uint32_t tag : 6;
  };

  struct Row {
    std::span<const Entry> entries() const { return {first, count}; }

    const Entry* first = nullptr;
    uint32_t count = 0;
    // About the memory that the row takes, with the paths that only it has.
    uint32_t weight_bytes = 0;
  };

  Entry* AllocateEntries(size_t count) {
    return reinterpret_cast<Entry*>(entry_arena.Allocate(count * sizeof(Entry)));
  }

  size_t memory_bytes() const {
    return paths.memory_bytes() + path_uses.size_bytes() + rows.size_bytes() +
           entry_arena.allocated_bytes() + leaf_arena.allocated_bytes();
  }

  PathList paths;
  // For each path, no fewer than the entries that have it.
  Buffer<uint32_t> path_uses;
  Buffer<Row> rows;
  Arena entry_arena;
  Arena leaf_arena;
};

}  // namespace thetis
