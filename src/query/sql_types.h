#pragma once

#include <algorithm>
#include <cstdint>

#include "types/type.h"

// Short names for the types that typing rules speak of.
namespace thetis::query {

inline const Type kBoolean{.id = TypeId::kBoolean};
inline const Type kTinyInt{.id = TypeId::kTinyInt};
inline const Type kSmallInt{.id = TypeId::kSmallInt};
inline const Type kInt{.id = TypeId::kInt};
inline const Type kBigInt{.id = TypeId::kBigInt};
inline const Type kLargeInt{.id = TypeId::kLargeInt};
inline const Type kDouble{.id = TypeId::kDouble};
inline const Type kDate{.id = TypeId::kDate};
inline const Type kString{.id = TypeId::kString};
inline const Type kVariant{.id = TypeId::kVariant};
inline const Type kJson{.id = TypeId::kJson};
inline const Type kIpv4{.id = TypeId::kIpv4};
inline const Type kIpv6{.id = TypeId::kIpv6};
// Bytes that only order and compare (variant/variant_key.h). They travel as a VARIANT does.
inline const Type kValueKey = kVariant;

// Precision and scale are cut to the most that a DECIMAL holds.
inline Type Decimal(int precision, int scale) {
  return {.id = TypeId::kDecimal,
          .precision = static_cast<uint8_t>(std::min<int>(precision, kMaxDecimalPrecision)),
          .scale = static_cast<uint8_t>(std::min<int>(scale, kMaxDecimalPrecision))};
}

inline Type DateTime(int scale) {
  return {.id = TypeId::kDateTime, .scale = static_cast<uint8_t>(scale)};
}

}  // namespace thetis::query
