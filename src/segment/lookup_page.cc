#include "segment/lookup_page.h"

#include <algorithm>
#include <bit>
#include <concepts>
#include <utility>

#include "base/hash.h"
#include "base/unaligned.h"
#include "segment/encoding/bit_packing.h"
#include "segment/encoding/dictionary.h"

namespace thetis {
namespace {

template <typename T>
int64_t LowWord(T value) {
  if constexpr (std::floating_point<T>) {
    return std::bit_cast<std::conditional_t<sizeof(T) == 4, int32_t, int64_t>>(value);
  } else {
    return static_cast<int64_t>(value);
  }
}

}  // namespace

LookupPage::LookupPage(const Column& values) {
  if (values.validity() != nullptr) {
    Buffer<int64_t> nulls(values.size());
    for (size_t row = 0; row < nulls.size(); ++row) nulls[row] = values.IsNull(row) ? 1 : 0;
    nulls_ = Pack(nulls);
  }
  VisitPhysical(values.physical(), [&]<typename T>(std::type_identity<T>) {
    if constexpr (std::same_as<T, StringRef>) {
      PackStrings(values);
    } else {
      PackNumbers(values.values<T>());
    }
  });
  // Growing may have doubled the buffer.
  Bytes exact;
  exact.append(bytes_);
  bytes_ = std::move(exact);
}

LookupPage::Packed LookupPage::Pack(std::span<const int64_t> words) {
  const IntegerStats stats = MeasureIntegers(words);
  const Packed packed{
      .base = stats.min,
      .offset = static_cast<uint32_t>(bytes_.size()),
      .width = static_cast<uint32_t>(std::bit_width(static_cast<uint64_t>(stats.max) - stats.min))};
  PackBits(words, packed.base, packed.width, bytes_);
  return packed;
}

template <typename T>
void LookupPage::PackNumbers(std::span<const T> values) {
  Buffer<int64_t> words(values.size());
  std::ranges::transform(values, words.begin(), LowWord<T>);
  first_ = Pack(words);
  if constexpr (std::same_as<T, Int128>) {
    for (size_t row = 0; row < values.size(); ++row) {
      words[row] = static_cast<int64_t>((static_cast<UInt128>(values[row]) - words[row]) >> 64);
    }
    second_ = Pack(words);
  }
}

void LookupPage::PackStrings(const Column& values) {
  Buffer<std::string_view> all(values.size());
  for (size_t row = 0; row < all.size(); ++row) all[row] = values.GetString(row);
  Dictionary<std::string_view> dictionary;
  has_codes_ = dictionary.Build(all, [](std::string_view value) { return Hash(value); });
  if (has_codes_) second_ = Pack(dictionary.codes);

  const Buffer<std::string_view>& strings = has_codes_ ? dictionary.values : all;
  Buffer<int64_t> starts(strings.size() + 1);
  starts[0] = 0;
  for (size_t i = 0; i < strings.size(); ++i) starts[i + 1] = starts[i] + std::ssize(strings[i]);
  first_ = Pack(starts);
  text_offset_ = bytes_.size();
  char* text = bytes_.extend(starts.back());
  for (const std::string_view string : strings) text += string.copy(text, string.size());
}

int64_t LookupPage::At(const Packed& words, size_t index) const {
  if (words.width == 0) return words.base;
  const size_t bit = index * words.width;
  const auto bits = static_cast<uint64_t>(
      LoadFixed<UInt128>(bytes_.data() + words.offset + (bit / 8)) >> (bit % 8));
  return static_cast<int64_t>((bits & (UINT64_MAX >> (64 - words.width))) + words.base);
}

template <typename T>
T LookupPage::NumberAt(size_t row) const {
  const int64_t low = At(first_, row);
  if constexpr (std::same_as<T, Int128>) {
    return static_cast<Int128>((static_cast<UInt128>(At(second_, row)) << 64) + low);
  } else if constexpr (std::same_as<T, float>) {
    return std::bit_cast<float>(static_cast<int32_t>(low));
  } else if constexpr (std::same_as<T, double>) {
    return std::bit_cast<double>(low);
  } else {
    return static_cast<T>(low);
  }
}

std::string_view LookupPage::StringAt(size_t row) const {
  const size_t index = has_codes_ ? At(second_, row) : row;
  const char* text = bytes_.data() + text_offset_;
  return {text + At(first_, index), text + At(first_, index + 1)};
}

void LookupPage::AppendTo(size_t row, Column& out) const {
  const size_t added = out.AddRow();
  if (At(nulls_, row) != 0) {
    out.SetNull(added);
    return;
  }
  VisitPhysical(out.physical(), [&]<typename T>(std::type_identity<T>) {
    if constexpr (std::same_as<T, StringRef>) {
      out.SetString(added, StringAt(row));
    } else {
      out.values<T>()[added] = NumberAt<T>(row);
    }
  });
}

std::strong_ordering LookupPage::Compare(size_t row, const Column& key) const {
  if (At(nulls_, row) != 0) return std::strong_ordering::less;
  return VisitPhysical(key.physical(), [&]<typename T>(std::type_identity<T>) {
    if constexpr (std::same_as<T, StringRef>) {
      return StringAt(row) <=> key.GetString(0);
    } else if constexpr (std::floating_point<T>) {
      return std::strong_order(NumberAt<T>(row), key.values<T>()[0]);
    } else {
      return NumberAt<T>(row) <=> key.values<T>()[0];
    }
  });
}

}  // namespace thetis
