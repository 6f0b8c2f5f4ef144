#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace roaring {
class Roaring;
}

namespace thetis {

// An immutable set of row numbers. It is kept in chunks of rows, and a set made from another shares
// the chunks that did not change, so each version of a large set costs little.
class RowBitmap {
 public:
  class Builder;

  RowBitmap() = default;
  // `rows` ascend.
  static RowBitmap Of(std::span<const uint32_t> rows);
  // Both use Roaring's portable format, and no bytes for the empty set. Fails with kCorruption.
  static RowBitmap Parse(std::string_view bytes);
  std::string Serialize() const;

  bool empty() const { return size_ == 0; }
  uint64_t size() const { return size_; }
  bool contains(uint32_t row) const;

  // These two look at the rows from `begin` up to `end`.
  uint64_t CountIn(uint64_t begin, uint64_t end) const;
  std::vector<uint32_t> RowsIn(uint64_t begin, uint64_t end) const;

  RowBitmap With(const RowBitmap& other) const;
  RowBitmap Without(const RowBitmap& other) const;

 private:
  using Chunk = std::shared_ptr<const roaring::Roaring>;

  RowBitmap(std::vector<Chunk> chunks, uint64_t size);
  std::span<const Chunk> chunks() const;

  std::shared_ptr<const std::vector<Chunk>> chunks_;  // A chunk without rows is null.
  uint64_t size_ = 0;
};

class RowBitmap::Builder {
 public:
  // Rows must be added in ascending order.
  void Add(uint32_t row) {
    if (row >= chunk_end_) BeginChunk(row);
    pending_.push_back(row);
  }
  RowBitmap Finish();

 private:
  void BeginChunk(uint32_t row);
  void EndChunk();

  std::vector<Chunk> chunks_;
  std::vector<uint32_t> pending_;
  uint64_t chunk_end_ = 0;
  uint64_t size_ = 0;
};

}  // namespace thetis
