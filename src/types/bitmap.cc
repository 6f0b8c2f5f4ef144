#include "types/bitmap.h"

#include <roaring/roaring64.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/unaligned.h"

namespace thetis {
namespace {

using namespace roaring::api;

// The first byte.
enum class Form : uint8_t {
  kEmpty = 0,
  kSingle32 = 1,
  kRoaring32 = 2,
  kSingle64 = 3,
  kRoaring64 = 4,
  kList = 5,
};

// Doris reads no longer list.
constexpr size_t kMaxFew = 32;
constexpr size_t kMaxBytes = size_t{1} << 30;

constexpr unsigned kVarintBits = 7;
constexpr uint8_t kVarintMore = 1U << kVarintBits;

template <typename T>
void Append(T value, std::string& out) {
  out.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

void AppendVarint(uint64_t value, std::string& out) {
  for (; value >= kVarintMore; value >>= kVarintBits) out += static_cast<char>(value | kVarintMore);
  out += static_cast<char>(value);
}

std::optional<uint64_t> TakeVarint(std::string_view& bytes) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += kVarintBits) {
    const auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    value |= static_cast<uint64_t>(byte % kVarintMore) << shift;
    if (byte < kVarintMore) return value;
  }
  return std::nullopt;
}

void WriteFew(std::span<const uint64_t> values, std::string& out) {
  if (values.empty()) {
    Append(Form::kEmpty, out);
  } else if (values.size() > 1) {
    Append(Form::kList, out);
    Append(static_cast<uint8_t>(values.size()), out);
    for (const uint64_t value : values) Append(value, out);
  } else if (values.front() <= UINT32_MAX) {
    Append(Form::kSingle32, out);
    Append(static_cast<uint32_t>(values.front()), out);
  } else {
    Append(Form::kSingle64, out);
    Append(values.front(), out);
  }
}

// Roaring's portable 64-bit format is the number of groups and then each with its 32-bit key. Ours
// differs only in how it begins.
void WriteMany(const roaring64_bitmap_t* many, std::string& out) {
  const size_t size = roaring64_bitmap_portable_size_in_bytes(many);
  if (size > kMaxBytes) {
    Fail(ErrorCode::kLimitExceeded,
         "A BITMAP would take {} bytes, and the most is {}. Spread its values over more rows.",
         size, kMaxBytes);
  }
  out.resize(size);
  roaring64_bitmap_portable_serialize(many, out.data());
  std::string header;
  if (roaring64_bitmap_maximum(many) <= UINT32_MAX) {
    Append(Form::kRoaring32, header);
    out.replace(0, sizeof(uint64_t) + sizeof(uint32_t), header);
  } else {
    Append(Form::kRoaring64, header);
    AppendVarint(LoadFixed<uint64_t>(out.data()), header);
    out.replace(0, sizeof(uint64_t), header);
  }
}

}  // namespace

void Bitmap::Free::operator()(roaring64_bitmap_t* many) const { roaring64_bitmap_free(many); }

Bitmap Bitmap::Parse(std::string_view bytes) {
  std::optional<Bitmap> bitmap = Read(bytes);
  if (!bitmap) Fail(ErrorCode::kCorruption, "A stored BITMAP is malformed.");
  return *std::move(bitmap);
}

std::optional<Bitmap> Bitmap::ParseUntrusted(std::string_view bytes) {
  std::optional<Bitmap> bitmap = Read(bytes);
  const char* reason = nullptr;
  if (bitmap && bitmap->many_ &&
      !roaring64_bitmap_internal_validate(bitmap->many_.get(), &reason)) {
    return std::nullopt;
  }
  return bitmap;
}

std::optional<Bitmap> Bitmap::Read(std::string_view bytes) {
  if (bytes.empty()) return std::nullopt;
  const auto form = static_cast<Form>(bytes.front());
  bytes.remove_prefix(1);
  if (form == Form::kEmpty && bytes.empty()) return Bitmap();
  if (form == Form::kSingle32 && bytes.size() == sizeof(uint32_t)) {
    return Bitmap(LoadFixed<uint32_t>(bytes.data()));
  }
  if (form == Form::kSingle64 && bytes.size() == sizeof(uint64_t)) {
    return Bitmap(LoadFixed<uint64_t>(bytes.data()));
  }
  if (form == Form::kList && !bytes.empty() &&
      bytes.size() == 1 + (static_cast<uint8_t>(bytes.front()) * sizeof(uint64_t))) {
    Bitmap bitmap;
    for (size_t at = 1; at < bytes.size(); at += sizeof(uint64_t)) {
      bitmap.Add(LoadFixed<uint64_t>(bytes.data() + at));
    }
    return bitmap;
  }
  if (form == Form::kRoaring32) return ReadRoaring(1, {"\0\0\0\0", sizeof(uint32_t)}, bytes);
  if (form == Form::kRoaring64) {
    if (const auto groups = TakeVarint(bytes)) return ReadRoaring(*groups, {}, bytes);
  }
  return std::nullopt;
}

std::optional<Bitmap> Bitmap::ReadRoaring(uint64_t groups, std::string_view first_key,
                                          std::string_view rest) {
  std::string portable;
  Append(groups, portable);
  portable.append(first_key).append(rest);
  if (roaring64_bitmap_portable_deserialize_size(portable.data(), portable.size()) !=
      portable.size()) {
    return std::nullopt;
  }
  Bitmap bitmap;
  bitmap.many_.reset(roaring64_bitmap_portable_deserialize_safe(portable.data(), portable.size()));
  if (!bitmap.many_) return std::nullopt;
  return bitmap;
}

void Bitmap::Serialize(std::string& out) {
  out.clear();
  if (!many_) {
    WriteFew(few_, out);
  } else if (size() <= kMaxFew) {
    WriteFew(Values(), out);
  } else {
    roaring64_bitmap_run_optimize(many_.get());
    WriteMany(many_.get(), out);
  }
}

uint64_t Bitmap::size() const {
  return many_ ? roaring64_bitmap_get_cardinality(many_.get()) : few_.size();
}

bool Bitmap::contains(uint64_t value) const {
  return many_ ? roaring64_bitmap_contains(many_.get(), value)
               : std::ranges::binary_search(few_, value);
}

bool Bitmap::Intersects(const Bitmap& other) const {
  if (many_ && other.many_) return roaring64_bitmap_intersect(many_.get(), other.many_.get());
  if (many_) return other.Intersects(*this);
  return std::ranges::any_of(few_, [&](uint64_t value) { return other.contains(value); });
}

bool Bitmap::Includes(const Bitmap& other) const {
  if (many_ && other.many_) return roaring64_bitmap_is_subset(other.many_.get(), many_.get());
  const auto is_here = [this](uint64_t value) { return contains(value); };
  if (!other.many_) return std::ranges::all_of(other.few_, is_here);
  return other.size() <= size() && std::ranges::all_of(other.Values(), is_here);
}

uint64_t Bitmap::RankOf(uint64_t value) const {
  if (!many_) return static_cast<uint64_t>(std::ranges::lower_bound(few_, value) - few_.begin());
  return value == 0 ? 0 : roaring64_bitmap_rank(many_.get(), value - 1);
}

uint64_t Bitmap::At(uint64_t rank) const {
  if (!many_) return few_[rank];
  uint64_t value = 0;
  roaring64_bitmap_select(many_.get(), rank, &value);
  return value;
}

Bitmap Bitmap::Slice(uint64_t first, uint64_t end) const {
  const uint64_t all = size();
  end = std::min(end, all);
  Bitmap slice;
  if (first >= end) return slice;
  if (!many_) {
    slice.few_.assign(few_.begin() + first, few_.begin() + end);
    return slice;
  }
  slice.many_.reset(roaring64_bitmap_copy(many_.get()));
  if (end < all) roaring64_bitmap_remove_range_closed(slice.many_.get(), At(end), At(all - 1));
  if (first > 0) roaring64_bitmap_remove_range_closed(slice.many_.get(), At(0), At(first - 1));
  return slice;
}

std::vector<uint64_t> Bitmap::Values() const {
  if (!many_) return {few_.begin(), few_.end()};
  std::vector<uint64_t> values(size());
  roaring64_bitmap_to_uint64_array(many_.get(), values.data());
  return values;
}

size_t Bitmap::memory_bytes() const {
  // Its header, its leaf in the tree of keys, and its share of the inner nodes.
  constexpr size_t kBytesPerContainer = 96;
  if (!many_) return few_.capacity() * sizeof(uint64_t);
  roaring64_statistics_t parts{};
  roaring64_bitmap_statistics(many_.get(), &parts);
  return (parts.n_containers * kBytesPerContainer) + parts.n_bytes_array_containers +
         parts.n_bytes_run_containers + parts.n_bytes_bitset_containers;
}

void Bitmap::Add(uint64_t value) {
  if (many_) {
    roaring64_bitmap_add(many_.get(), value);
    return;
  }
  const auto* place = std::ranges::lower_bound(few_, value);
  if (place == few_.end() || *place != value) few_.insert(place, value);
  if (few_.size() > kMaxFew) SwitchToMany();
}

void Bitmap::Remove(uint64_t value) {
  if (many_) {
    roaring64_bitmap_remove(many_.get(), value);
  } else if (contains(value)) {
    few_.erase(std::ranges::lower_bound(few_, value));
  }
}

void Bitmap::Apply(SetOperation operation, const Bitmap& other) {
  if (!other.many_) {
    ApplyFew(operation, other.few_);
    return;
  }
  if (!many_) SwitchToMany();
  switch (operation) {
    case SetOperation::kUnion:
      roaring64_bitmap_or_inplace(many_.get(), other.many_.get());
      break;
    case SetOperation::kIntersection:
      roaring64_bitmap_and_inplace(many_.get(), other.many_.get());
      break;
    case SetOperation::kDifference:
      roaring64_bitmap_andnot_inplace(many_.get(), other.many_.get());
      break;
    case SetOperation::kSymmetricDifference:
      roaring64_bitmap_xor_inplace(many_.get(), other.many_.get());
      break;
  }
}

void Bitmap::ApplyFew(SetOperation operation, std::span<const uint64_t> values) {
  if (operation == SetOperation::kIntersection) {
    Bitmap common;
    for (const uint64_t value : values) {
      if (contains(value)) common.few_.push_back(value);
    }
    *this = std::move(common);
    return;
  }
  for (const uint64_t value : values) {
    if (operation == SetOperation::kUnion ||
        (operation == SetOperation::kSymmetricDifference && !contains(value))) {
      Add(value);
    } else {
      Remove(value);
    }
  }
}

void Bitmap::SwitchToMany() {
  many_.reset(roaring64_bitmap_of_ptr(few_.size(), few_.data()));
  few_.clear();
}

}  // namespace thetis
