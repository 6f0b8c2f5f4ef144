#pragma once

#include <absl/container/inlined_vector.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace roaring::api {
struct roaring64_bitmap_s;
}

namespace thetis {

enum class SetOperation : uint8_t { kUnion, kIntersection, kDifference, kSymmetricDifference };

// A value of the type BITMAP: a set of unsigned 64-bit integers. Columns hold its bytes, which are
// those that Doris exchanges (docs/format/sketches.md).
//
// A few values are kept in a sorted list, and more in a Roaring bitmap.
class Bitmap {
 public:
  Bitmap() = default;
  explicit Bitmap(uint64_t value) : few_{value} {}

  // For bytes that Serialize wrote. Fails with kCorruption.
  static Bitmap Parse(std::string_view bytes);
  // For bytes from anywhere. Nothing unless they are one whole, well-formed bitmap.
  static std::optional<Bitmap> ParseUntrusted(std::string_view bytes);
  // Replaces `out`. Not const, as it first finds the runs. Fails with kLimitExceeded past 1 GiB.
  void Serialize(std::string& out);

  uint64_t size() const;
  bool contains(uint64_t value) const;
  bool Intersects(const Bitmap& other) const;
  bool Includes(const Bitmap& other) const;
  // The number of smaller values.
  uint64_t RankOf(uint64_t value) const;
  // The value with this many smaller ones. There must be one.
  uint64_t At(uint64_t rank) const;
  // The values with ranks from `first` up to `end`, of which there may be fewer.
  Bitmap Slice(uint64_t first, uint64_t end) const;
  // In ascending order.
  std::vector<uint64_t> Values() const;
  // An estimate, which takes time in proportion to it.
  size_t memory_bytes() const;

  void Add(uint64_t value);
  void Remove(uint64_t value);
  // `other` must be another object.
  void Apply(SetOperation operation, const Bitmap& other);
  void Merge(const Bitmap& other) { Apply(SetOperation::kUnion, other); }

 private:
  struct Free {
    void operator()(roaring::api::roaring64_bitmap_s* many) const;
  };

  static std::optional<Bitmap> Read(std::string_view bytes);
  static std::optional<Bitmap> ReadRoaring(uint64_t groups, std::string_view first_key,
                                           std::string_view rest);
  void ApplyFew(SetOperation operation, std::span<const uint64_t> values);
  void SwitchToMany();

  // Ascending. Empty when there is `many_`.
  absl::InlinedVector<uint64_t, 2> few_;
  std::unique_ptr<roaring::api::roaring64_bitmap_s, Free> many_;
};

}  // namespace thetis
