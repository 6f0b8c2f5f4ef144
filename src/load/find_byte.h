#pragma once

#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>

namespace thetis {

// The first byte from `begin` on that is one of `wanted`, or `end` if none is before it. The text
// must be padded as a Buffer's is. Unlike memchr it is inlined, which pays for short distances.
[[gnu::always_inline]] inline const char* FindByte(const char* begin, const char* end,
                                                   std::same_as<char> auto... wanted) {
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr int kLanes = 16;
  constexpr int kStepBytes = 2 * kLanes;
  const hn::FixedTag<uint8_t, kLanes> tag;
  const auto matches = [&](const char* block) {
    const auto text = hn::LoadU(tag, reinterpret_cast<const uint8_t*>(block));
    return (hn::BitsFromMask(tag, hn::Eq(text, hn::Set(tag, static_cast<uint8_t>(wanted)))) | ...);
  };
  for (; begin < end; begin += kStepBytes) {
    const uint64_t found = matches(begin) | (matches(begin + kLanes) << kLanes);
    if (found != 0) return std::min(begin + std::countr_zero(found), end);
  }
  return end;
}

}  // namespace thetis
