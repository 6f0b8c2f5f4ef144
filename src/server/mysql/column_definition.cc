#include "server/mysql/column_definition.h"

#include <utility>

namespace thetis::mysql {
namespace {

enum class FieldType : uint8_t {
  kTiny = 1,
  kShort = 2,
  kLong = 3,
  kFloat = 4,
  kDouble = 5,
  kLongLong = 8,
  kDate = 10,
  kDateTime = 12,
  kJson = 245,
  kNewDecimal = 246,
  kBlob = 252,
  kVarString = 253,
  kString = 254,
};

constexpr uint8_t kBinaryCollation = 63;
constexpr uint16_t kBlobFlag = 1U << 4;
constexpr uint16_t kBinaryFlag = 1U << 7;
// As the number of decimals: however many the value needs.
constexpr uint8_t kFloatingDecimals = 31;
// Drivers divide a text column's length by this to get the length that was declared.
constexpr uint32_t kMaxCharacterBytes = 4;
constexpr uint32_t kLongTextBytes = 0x7FFFFFFF;

struct Field {
  FieldType type;
  // The most bytes in a value's text.
  uint32_t length;
  uint8_t decimals = 0;
};

Field FieldOf(const Type& type) {
  const uint32_t point = type.scale > 0 ? 1 : 0;
  switch (type.id) {
    case TypeId::kBoolean:  // Drivers read tinyint(1) as a boolean.
      return {FieldType::kTiny, 1};
    case TypeId::kTinyInt:
      return {FieldType::kTiny, 4};
    case TypeId::kSmallInt:
      return {FieldType::kShort, 6};
    case TypeId::kInt:
      return {FieldType::kLong, 11};
    case TypeId::kBigInt:
      return {FieldType::kLongLong, 20};
    case TypeId::kLargeInt:  // MySQL has no such integer, but decimal(39,0) holds every value.
      return {FieldType::kNewDecimal, 40};
    case TypeId::kFloat:
      return {FieldType::kFloat, 12, kFloatingDecimals};
    case TypeId::kDouble:
      return {FieldType::kDouble, 22, kFloatingDecimals};
    case TypeId::kDecimal:
      return {FieldType::kNewDecimal, 1 + type.precision + point, type.scale};
    case TypeId::kDate:
      return {FieldType::kDate, 10};
    case TypeId::kDateTime:
      return {FieldType::kDateTime, 19 + point + type.scale, type.scale};
    case TypeId::kChar:
      return {FieldType::kString, type.length * kMaxCharacterBytes};
    case TypeId::kVarchar:
      return {FieldType::kVarString, type.length * kMaxCharacterBytes};
    case TypeId::kIpv4:
      return {FieldType::kVarString, 15 * kMaxCharacterBytes};
    case TypeId::kIpv6:
      return {FieldType::kVarString, 45 * kMaxCharacterBytes};
    case TypeId::kJson:
      return {FieldType::kJson, kLongTextBytes};
    case TypeId::kString:
    case TypeId::kVariant:
    case TypeId::kArray:
    case TypeId::kMap:
    case TypeId::kStruct:
    case TypeId::kBitmap:
    case TypeId::kHll:
      return {FieldType::kBlob, kLongTextBytes};
  }
  std::unreachable();
}

}  // namespace

void WriteColumnDefinition(const ResultColumn& column, std::string_view table,
                           PayloadWriter& payload) {
  constexpr uint8_t kFixedFieldsBytes = 12;
  const Field field = FieldOf(column.type);
  const bool text = column.type.physical() == PhysicalType::kString || column.type.is_address();
  const uint16_t text_flags = field.type == FieldType::kBlob ? kBlobFlag : 0;
  // The table and the column each come twice: as the query names them, and as they are stored.
  payload.CountedString("def")
      .CountedString("")
      .CountedString(table)
      .CountedString(table)
      .CountedString(column.name)
      .CountedString(column.name)
      .Byte(kFixedFieldsBytes)
      .Integer(text ? kUtf8mb4Collation : kBinaryCollation, 2)
      .Integer(field.length, 4)
      .Byte(std::to_underlying(field.type))
      .Integer(text ? text_flags : kBinaryFlag, 2)
      .Byte(field.decimals)
      .Zeros(2);
}

}  // namespace thetis::mysql
