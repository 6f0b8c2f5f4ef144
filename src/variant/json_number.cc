#include "variant/json_number.h"

#include <hwy/highway.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>

#include "types/number.h"

namespace thetis {
namespace {

bool IsJsonNumber(std::string_view text) {
  size_t size = 0;
  const auto take = [&](char c) {
    const bool found = size < text.size() && text[size] == c;
    if (found) ++size;
    return found;
  };
  const auto take_digits = [&] {
    const size_t start = size;
    while (size < text.size() && IsDigit(text[size])) ++size;
    return size > start;
  };
  take('-');
  const bool leading_zero = take('0');
  if (take_digits() == leading_zero) return false;
  if (take('.') && !take_digits()) return false;
  if (take('e') || take('E')) {
    if (!take('+')) take('-');
    if (!take_digits()) return false;
  }
  return size == text.size();
}

// `text` is a valid number.
JsonNumber Classify(std::string_view text) {
  const char* const end = text.data() + text.size();
  const NumberDigits digits = NumberDigits::Parse(text).value();
  const bool negative_zero = digits.negative && digits.size() == 0;
  if (negative_zero || text.contains('e') || text.contains('E')) {
    const double value = ParseFloating<double>(text).value();
    // Up to this many digits always survive a normal double, so those need not be printed.
    const bool short_enough =
        std::isnormal(value) && digits.size() <= std::numeric_limits<double>::digits10;
    const auto prints_the_same = [&] {
      const NumberText printed(value);
      return digits.SameValue(NumberDigits::Parse(printed.view()).value());
    };
    if (short_enough || (std::isfinite(value) && prints_the_same())) {
      return {.form = JsonNumber::Form::kLeaf,
              .tag = kDoubleTag,
              .word = std::bit_cast<int64_t>(value),
              .end = end};
    }
  } else {
    const size_t point = text.find('.');
    const size_t scale = point == std::string_view::npos ? 0 : text.size() - point - 1;
    const std::optional<Int128> unscaled =
        scale <= kMaxScaleTag ? digits.Truncate(static_cast<int>(scale)) : std::nullopt;
    if (unscaled && *unscaled == static_cast<int64_t>(*unscaled)) {
      return {.form = JsonNumber::Form::kLeaf,
              .tag = static_cast<LeafTag>(scale),
              .word = static_cast<int64_t>(*unscaled),
              .end = end};
    }
  }
  return {.form = JsonNumber::Form::kLong, .end = end};
}

[[gnu::noinline]] JsonNumber ScanUnusual(const char* text) {
  const char* end = text;
  while (IsDigit(*end) || *end == '-' || *end == '+' || *end == '.' || *end == 'e' || *end == 'E') {
    ++end;
  }
  return ParseJsonNumber({text, end});
}

// These vectors are the ones that every supported processor has, so nothing is dispatched.
namespace hn = hwy::HWY_NAMESPACE;
constexpr int kLanes = 16;
constexpr hn::FixedTag<uint8_t, kLanes> kBytes;
constexpr hn::FixedTag<int8_t, kLanes> kSignedBytes;
constexpr hn::FixedTag<int16_t, kLanes / 2> kPairs;
constexpr hn::FixedTag<int32_t, kLanes / 4> kQuads;

HWY_INLINE auto LoadDigits(const char* text) {
  return hn::Sub(hn::LoadU(kBytes, reinterpret_cast<const uint8_t*>(text)), hn::Set(kBytes, '0'));
}

// A bit for each of sixteen bytes that is no digit.
HWY_INLINE uint64_t NonDigits(const char* text) {
  return hn::BitsFromMask(kBytes, hn::Gt(LoadDigits(text), hn::Set(kBytes, 9)));
}

// The first `count` digits, at most sixteen, as four numbers of four digits. It passes over the
// byte at `point`, which may lie outside them.
HWY_INLINE auto ReadQuads(const char* text, int point, int count) {
  const auto places = hn::Iota(kSignedBytes, 0);
  const auto before_point = hn::Lt(places, hn::Set(kSignedBytes, static_cast<int8_t>(point)));
  const auto digits =
      hn::IfThenElse(hn::RebindMask(kBytes, before_point), LoadDigits(text), LoadDigits(text + 1));
  const auto sources = hn::Add(places, hn::Set(kSignedBytes, static_cast<int8_t>(count - kLanes)));
  const auto aligned = hn::TableLookupBytesOr0(digits, hn::BitCast(kBytes, sources));
  const auto pairs = hn::SatWidenMulPairwiseAdd(
      kPairs, aligned, hn::BitCast(kSignedBytes, hn::Set(kPairs, (1 << 8) + 10)));
  return hn::WidenMulPairwiseAdd(kQuads, pairs,
                                 hn::BitCast(kPairs, hn::Set(kQuads, (1 << 16) + 100)));
}

// `count` is at most 19.
uint64_t ReadMagnitude(const char* text, int point, int count) {
  const int head = std::min(count, kLanes);
  const auto quads = hn::OrderedDemote2To(kPairs, ReadQuads(text, point, head),
                                          ReadQuads(text + kLanes, point - kLanes, count - head));
  std::array<int32_t, 4> eights{};
  hn::StoreU(hn::WidenMulPairwiseAdd(kQuads, quads,
                                     hn::BitCast(kPairs, hn::Set(kQuads, (1 << 16) + 10'000))),
             kQuads, eights.data());
  const auto sixteen = static_cast<uint64_t>((int64_t{eights[0]} * 100'000'000) + eights[1]);
  return (sixteen * kPowersOfTen<uint64_t, 8>[count - head]) + eights[3];
}

}  // namespace

JsonNumber ParseJsonNumber(std::string_view text) {
  return IsJsonNumber(text) ? Classify(text) : JsonNumber{};
}

// Neither the length of a number nor whether it has a point takes a branch.
JsonNumber ScanJsonNumber(const char* text) {
  constexpr int kDigitsThatCannotWrap = 19;
  const auto sign = static_cast<uint64_t>(*text == '-');
  const char* const first = text + sign;
  const uint64_t stops =
      NonDigits(first) | (NonDigits(first + kLanes) << kLanes) | (uint64_t{3} << (2 * kLanes));
  const int whole_digits = std::countr_zero(stops);
  const int points = int{first[whole_digits] == '.'};
  const int size = std::countr_zero(stops & (stops - points));
  const int digits = size - points;
  const int scale = digits - whole_digits;
  const int unusual = int{whole_digits == 0} | (int{*first == '0'} & int{whole_digits > 1}) |
                      int{scale < points} | int{digits > kDigitsThatCannotWrap} |
                      int{(first[size] | 0x20) == 'e'};
  if (unusual != 0) [[unlikely]]
    return ScanUnusual(text);

  const uint64_t magnitude = ReadMagnitude(first, whole_digits, digits);
  // Subtracting the sign admits the least word and, by wrapping, turns away negative zero.
  if (magnitude - sign > uint64_t{std::numeric_limits<int64_t>::max()}) [[unlikely]]
    return ScanUnusual(text);
  return {.form = JsonNumber::Form::kLeaf,
          .tag = static_cast<LeafTag>(scale),
          .word = static_cast<int64_t>((magnitude ^ -sign) + sign),
          .end = first + size};
}

}  // namespace thetis
