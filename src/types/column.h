#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "base/arena.h"
#include "base/buffer.h"
#include "types/type.h"

namespace thetis {

// Values of one type, any of them NULL. The value under a NULL is all zero bytes.
class Column {
 public:
  explicit Column(Type type)
      : type_(std::move(type)), physical_(type_.physical()), width_(WidthOf(physical_)) {}

  const Type& type() const { return type_; }
  PhysicalType physical() const { return physical_; }
  size_t size() const { return size_; }
  size_t memory_bytes() const { return data_.size() + arena_.allocated_bytes(); }

  // Drops every row and every stored string.
  void Clear();
  // New rows are not NULL, and the caller must set each.
  void Resize(size_t rows);
  // Adds a row as Resize does and returns its number.
  size_t AddRow() {
    Resize(size_ + 1);
    return size_ - 1;
  }
  // Keeps only the rows at `positions`, which ascend.
  void Keep(std::span<const uint32_t> positions);
  // Adds all of `other`, which has the same physical type, copying its strings.
  void Append(const Column& other);

  // T is the C++ type of physical().
  template <typename T>
  std::span<T> values() {
    return {reinterpret_cast<T*>(data_.data()), size_};
  }
  template <typename T>
  std::span<const T> values() const {
    return {reinterpret_cast<const T*>(data_.data()), size_};
  }
  char* data() { return data_.data(); }
  const char* data() const { return data_.data(); }

  std::string_view GetString(size_t row) const { return values<StringRef>()[row].view(); }
  // Copies `text` into the column.
  void SetString(size_t row, std::string_view text) {
    values<StringRef>()[row] =
        StringRef(text.size() <= StringRef::kInlineBytes ? text : arena_.Copy(text));
  }
  // Holds the bytes of long strings until Clear.
  Arena& arena() { return arena_; }

  bool IsNull(size_t row) const {
    return !validity_.empty() && ((validity_[row / 64] >> (row % 64)) & 1) == 0;
  }
  void SetNull(size_t row);
  // A bit for each row, set unless it is NULL. May be null when no row is NULL.
  const uint64_t* validity() const { return validity_.empty() ? nullptr : validity_.data(); }
  // The same bits, for setting many at once. The caller zeroes the values that it makes NULL.
  std::span<uint64_t> MutableValidity();

 private:
  Type type_;
  PhysicalType physical_;
  size_t width_;
  size_t size_ = 0;
  Bytes data_;
  Buffer<uint64_t> validity_;
  Arena arena_;
};

}  // namespace thetis
