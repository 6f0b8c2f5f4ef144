#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "types/string_ref.h"

namespace thetis {

using Int128 = __int128;
using UInt128 = unsigned __int128;

// The numbers are stored in the commit log.
enum class TypeId : uint8_t {
  kBoolean = 1,
  kTinyInt = 2,
  kSmallInt = 3,
  kInt = 4,
  kBigInt = 5,
  kLargeInt = 6,
  kFloat = 7,
  kDouble = 8,
  kDecimal = 9,
  kDate = 10,      // Days since 1970-01-01.
  kDateTime = 11,  // Microseconds since 1970-01-01 00:00:00, in no zone.
  kChar = 12,
  kVarchar = 13,
  kString = 14,
  kVariant = 15,  // An encoded value: see variant/variant_view.h.
  kIpv4 = 16,
  kIpv6 = 17,  // With the top bit flipped, so that signed order is the addresses' order.
  kJson = 18,
  kArray = 19,
  kMap = 20,
  kStruct = 21,
  kBitmap = 22,
  kHll = 23,
};

// How a value lies in memory: the same as in the executor's vectors, so batches cross uncopied.
// The numbers are stored in segments.
enum class PhysicalType : uint8_t {
  kInt8 = 1,
  kInt16 = 2,
  kInt32 = 3,
  kInt64 = 4,
  kInt128 = 5,
  kFloat = 6,
  kDouble = 7,
  kString = 8,
};

inline constexpr uint8_t kMaxDecimalPrecision = 38;
inline constexpr uint8_t kMaxDateTimeScale = 6;

struct TypeField;

struct Type {
  TypeId id = TypeId::kInt;
  uint8_t precision = 0;  // DECIMAL: all digits.
  uint8_t scale = 0;      // DECIMAL and DATETIME: digits after the point.
  uint32_t length = 0;    // CHAR and VARCHAR: the most bytes.
  // ARRAY: the element. MAP: the key and the value. STRUCT: the fields. Otherwise null.
  std::shared_ptr<const std::vector<TypeField>> fields;

  bool operator==(const Type& other) const {
    return id == other.id && precision == other.precision && scale == other.scale &&
           length == other.length && (fields == other.fields || HasEqualFields(other));
  }

  bool is_integer() const { return id >= TypeId::kTinyInt && id <= TypeId::kLargeInt; }
  bool is_floating() const { return id == TypeId::kFloat || id == TypeId::kDouble; }
  bool is_numeric() const { return id >= TypeId::kTinyInt && id <= TypeId::kDecimal; }
  bool is_temporal() const { return id == TypeId::kDate || id == TypeId::kDateTime; }
  bool is_text() const { return id >= TypeId::kChar && id <= TypeId::kString; }
  bool is_variant() const { return id == TypeId::kVariant; }
  bool is_address() const { return id == TypeId::kIpv4 || id == TypeId::kIpv6; }
  bool is_nested() const { return id >= TypeId::kArray && id <= TypeId::kStruct; }
  bool is_sketch() const { return id == TypeId::kBitmap || id == TypeId::kHll; }

  // BOOLEAN is kInt8. DECIMAL is kInt16 up to 4 digits, kInt32 to 9, kInt64 to 18, else kInt128.
  PhysicalType physical() const;
  // As DESC prints it: "decimal(10,2)".
  std::string ToString() const;
  bool HasEqualFields(const Type& other) const;
};

struct TypeField {
  bool operator==(const TypeField&) const = default;

  std::string name;  // Only in a STRUCT.
  Type type;
};

// Calls `visitor` with a std::type_identity of the C++ type that holds `physical`.
template <typename Visitor>
decltype(auto) VisitPhysical(PhysicalType physical, Visitor&& visitor) {
  switch (physical) {
    case PhysicalType::kInt8:
      return visitor(std::type_identity<int8_t>{});
    case PhysicalType::kInt16:
      return visitor(std::type_identity<int16_t>{});
    case PhysicalType::kInt32:
      return visitor(std::type_identity<int32_t>{});
    case PhysicalType::kInt64:
      return visitor(std::type_identity<int64_t>{});
    case PhysicalType::kInt128:
      return visitor(std::type_identity<Int128>{});
    case PhysicalType::kFloat:
      return visitor(std::type_identity<float>{});
    case PhysicalType::kDouble:
      return visitor(std::type_identity<double>{});
    case PhysicalType::kString:
      return visitor(std::type_identity<StringRef>{});
  }
  std::unreachable();
}

inline size_t WidthOf(PhysicalType physical) {
  return VisitPhysical(physical, []<typename T>(std::type_identity<T>) { return sizeof(T); });
}

}  // namespace thetis
