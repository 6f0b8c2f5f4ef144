#include "variant/variant_cast.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <optional>
#include <string>

#include "types/cast.h"
#include "types/number.h"
#include "types/store.h"
#include "types/text.h"
#include "variant/json_printer.h"
#include "variant/value_text.h"
#include "variant/variant_encoding.h"
#include "variant/variant_view.h"

namespace thetis {
namespace {

void Encode(const Leaf& leaf, Column& out, size_t row) {
  namespace encoding = variant_encoding;
  if (leaf.tag == kEncodedTag) {
    out.SetString(row, leaf.bytes);
    return;
  }
  const auto write = [&](char* begin) {
    char* const value = std::ranges::copy(encoding::kEmptyMetadata, begin).out;
    return std::string_view(begin, encoding::WriteLeaf(leaf, value));
  };
  const size_t room = encoding::kEmptyMetadata.size() + encoding::RoomForLeaf(leaf);
  std::array<char, 128> buffer;
  if (room <= buffer.size()) {
    out.SetString(row, write(buffer.data()));
  } else {
    out.values<StringRef>()[row] = StringRef(write(out.arena().Allocate(room)));
  }
}

// `text` is a JSON number, which unlike a string may have an exponent whatever the type.
Conversion ConvertNumberText(std::string_view text, Column& out, size_t row) {
  const NumberDigits digits = NumberDigits::Parse(text).value();
  if (out.type().is_integer()) return StoreDigits(out, row, digits, Fit::kCast);
  if (out.type().id == TypeId::kBoolean)
    return SetFromExact(out, row, digits.size(), 0, Fit::kCast);
  return SetFromText(out, row, text, Fit::kCast);
}

Conversion ConvertDouble(double value, Column& out, size_t row) {
  // From here up, a double's integer part may differ from the digits that it stands for.
  constexpr double kFirstRounded = 0x1p53;
  if (out.type().is_integer() && std::isfinite(value) && std::abs(value) >= kFirstRounded) {
    const NumberText text(value);
    return ConvertNumberText(text.view(), out, row);
  }
  return SetFromDouble(out, row, value, Fit::kCast);
}

// JSON has no NaN and no infinity, so in a document their names are only words.
Conversion ConvertString(std::string_view text, Column& out, size_t row) {
  const Conversion result = SetFromText(out, row, text, Fit::kCast);
  if (result != Conversion::kOk || !out.type().is_floating()) return result;
  const double value =
      out.type().id == TypeId::kFloat ? out.values<float>()[row] : out.values<double>()[row];
  return std::isfinite(value) ? Conversion::kOk : Conversion::kMalformed;
}

Conversion ConvertPlain(const Leaf& leaf, Column& out, size_t row) {
  if (leaf.tag <= kMaxScaleTag) return SetFromExact(out, row, leaf.word, leaf.tag, Fit::kCast);
  if (leaf.tag == kStringTag) return ConvertString(leaf.bytes, out, row);
  if (leaf.tag == kDoubleTag) return ConvertDouble(std::bit_cast<double>(leaf.word), out, row);
  if (leaf.tag == kNullTag) return Conversion::kMalformed;
  const bool is_true = leaf.tag == kTrueTag;
  if (out.type().is_text()) return SetFromText(out, row, is_true ? "true" : "false", Fit::kCast);
  return SetFromExact(out, row, is_true ? 1 : 0, 0, Fit::kCast);
}

Conversion ConvertEncoded(const VariantView& value, Column& out, size_t row) {
  if (const std::optional<Leaf> leaf = value.ToPlainLeaf()) return ConvertPlain(*leaf, out, row);
  if (value.kind() == VariantView::Kind::kNumber) {
    return ConvertNumberText(value.LongNumberText(), out, row);
  }
  if (!out.type().is_text() && !out.type().is_nested()) return Conversion::kMalformed;
  thread_local std::string json;
  json.clear();
  AppendJson(value, json);
  return SetFromText(out, row, json, Fit::kCast);
}

// The bulk conversions have no branches, so that they vectorize. Each returns whether it was right
// for every word.

template <typename T>
bool NarrowIntegers(std::span<const int64_t> words, T* out) {
  constexpr int kBits = 8 * sizeof(T);
  constexpr uint64_t kHalfRange = uint64_t{1} << (kBits - 1);
  uint64_t biased = 0;
  for (size_t i = 0; i < words.size(); ++i) {
    biased |= static_cast<uint64_t>(words[i]) + kHalfRange;
    out[i] = static_cast<T>(words[i]);
  }
  return biased >> kBits == 0;
}

// Converts as ExactToFloating does. Before AVX-512 no vector instruction turns words into doubles,
// so each word is instead added into the mantissa of a double whose last bit is worth 1.
template <bool Divide>
bool ExactToDoubles(std::span<const int64_t> words, double divisor, double* out) {
  constexpr double kCarrier = 0x1.8p52;
  constexpr auto kCarrierBits = std::bit_cast<uint64_t>(kCarrier);
  constexpr int kMantissaBits = 52;
  uint64_t changed_bits = 0;
  for (size_t i = 0; i < words.size(); ++i) {
    const uint64_t sum = static_cast<uint64_t>(words[i]) + kCarrierBits;
    changed_bits |= sum ^ kCarrierBits;
    const double whole = std::bit_cast<double>(sum) - kCarrier;
    out[i] = Divide ? whole / divisor : whole;
  }
  return changed_bits >> kMantissaBits == 0;
}

bool ConvertInBulk(LeafTag tag, std::span<const int64_t> words, Column& out, size_t first_row) {
  constexpr int kMaxScale = kMaxExactPowerOfTen<double>;
  const TypeId type = out.type().id;
  if ((tag == kIntegerTag && type == TypeId::kBigInt) ||
      (tag == kDoubleTag && type == TypeId::kDouble)) {
    std::memcpy(out.data() + (first_row * sizeof(int64_t)), words.data(), words.size_bytes());
    return true;
  }
  if (type == TypeId::kDouble && tag <= kMaxScale) {
    double* const doubles = &out.values<double>()[first_row];
    if (tag == kIntegerTag) return ExactToDoubles<false>(words, 1, doubles);
    return ExactToDoubles<true>(words, kPowersOfTen<double, kMaxScale>[tag], doubles);
  }
  if (tag != kIntegerTag) return false;
  if (type == TypeId::kInt) return NarrowIntegers(words, &out.values<int32_t>()[first_row]);
  if (type == TypeId::kSmallInt) return NarrowIntegers(words, &out.values<int16_t>()[first_row]);
  if (type == TypeId::kTinyInt) return NarrowIntegers(words, &out.values<int8_t>()[first_row]);
  return false;
}

}  // namespace

void CastLeaf(const Leaf& leaf, Column& out, size_t row) {
  if (HoldsDocuments(out.type())) {
    Encode(leaf, out, row);
    return;
  }
  const Conversion result = leaf.tag == kEncodedTag
                                ? ConvertEncoded(VariantView(leaf.bytes), out, row)
                                : ConvertPlain(leaf, out, row);
  if (result != Conversion::kOk) out.SetNull(row);
}

void CastWords(LeafTag tag, std::span<const int64_t> words, Column& out, size_t first_row) {
  if (words.empty() || ConvertInBulk(tag, words, out, first_row)) return;
  for (size_t i = 0; i < words.size(); ++i) {
    CastLeaf({.tag = tag, .word = words[i]}, out, first_row + i);
  }
}

}  // namespace thetis
