#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "types/column.h"
#include "types/text.h"

// Shorthands for tests.
namespace thetis::test {

inline const Type kBoolean{.id = TypeId::kBoolean};
inline const Type kTinyInt{.id = TypeId::kTinyInt};
inline const Type kSmallInt{.id = TypeId::kSmallInt};
inline const Type kInt{.id = TypeId::kInt};
inline const Type kBigInt{.id = TypeId::kBigInt};
inline const Type kLargeInt{.id = TypeId::kLargeInt};
inline const Type kFloat{.id = TypeId::kFloat};
inline const Type kDouble{.id = TypeId::kDouble};
inline const Type kDate{.id = TypeId::kDate};
inline const Type kString{.id = TypeId::kString};
inline const Type kVariant{.id = TypeId::kVariant};

inline Type Decimal(uint8_t precision, uint8_t scale) {
  return {.id = TypeId::kDecimal, .precision = precision, .scale = scale};
}
inline Type DateTime(uint8_t scale) { return {.id = TypeId::kDateTime, .scale = scale}; }
inline Type Varchar(uint32_t length) { return {.id = TypeId::kVarchar, .length = length}; }

inline Column MakeColumn(const Type& type, size_t rows = 1) {
  Column column(type);
  column.Resize(rows);
  return column;
}

// A row as text, or the failure that left it unset.
inline std::string Show(const Column& column, size_t row = 0, Conversion result = Conversion::kOk) {
  switch (result) {
    case Conversion::kMalformed:
      return "malformed";
    case Conversion::kOutOfRange:
      return "out of range";
    case Conversion::kInexact:
      return "inexact";
    case Conversion::kTooLong:
      return "too long";
    case Conversion::kOk:
      break;
  }
  if (column.IsNull(row)) return "NULL";
  std::string text;
  AppendText(column, row, text);
  return text;
}

}  // namespace thetis::test
