#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/arena.h"
#include "base/unaligned.h"

namespace thetis {

// Bytes in an arena, after their length, so that one word names them.
class StoredBytes {
 public:
  static constexpr size_t kPaddingBytes = 64;

  StoredBytes() = default;

  // The caller fills data().
  static StoredBytes Allocate(size_t size, Arena& arena) {
    const auto length = static_cast<uint32_t>(size);
    char* const stored = arena.Allocate(sizeof(length) + size);
    std::memcpy(stored, &length, sizeof(length));
    return StoredBytes(stored);
  }
  static StoredBytes Copy(std::string_view bytes, Arena& arena) {
    const StoredBytes stored = Allocate(bytes.size(), arena);
    bytes.copy(stored.data(), bytes.size());
    return stored;
  }
  // For bytes that kPaddingBytes readable ones follow. Short ones take no branch on their length.
  static StoredBytes CopyPadded(std::string_view bytes, Arena& arena) {
    if (bytes.size() > kPaddingBytes) return Copy(bytes, arena);
    const StoredBytes stored = Allocate(bytes.size(), arena);
    std::memcpy(stored.data(), bytes.data(), kPaddingBytes);
    return stored;
  }

  static StoredBytes FromWord(int64_t word) { return StoredBytes(std::bit_cast<char*>(word)); }
  int64_t word() const { return std::bit_cast<int64_t>(stored_); }

  char* data() const { return stored_ + sizeof(uint32_t); }
  // Followed by kBufferPadding.
  std::string_view view() const { return {data(), LoadFixed<uint32_t>(stored_)}; }

  // Fetches the length and the first few dozen bytes.
  void Prefetch() const {
    __builtin_prefetch(stored_);
    __builtin_prefetch(stored_ + 40);
  }

 private:
  explicit StoredBytes(char* stored) : stored_(stored) {}

  char* stored_ = nullptr;
};

}  // namespace thetis
