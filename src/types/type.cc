#include "types/type.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>

namespace thetis {
namespace {

// In backticks if it would not read back without them.
std::string FieldName(const std::string& name) {
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  if (!absl::ascii_isdigit(name.front()) && std::ranges::all_of(name, is_plain)) return name;
  return fmt::format("`{}`", absl::StrReplaceAll(name, {{"`", "``"}}));
}

std::string ListFields(const std::vector<TypeField>& fields) {
  std::string list;
  for (const TypeField& field : fields) {
    if (!list.empty()) list += ',';
    if (!field.name.empty()) list += FieldName(field.name) + ':';
    list += field.type.ToString();
  }
  return list;
}

}  // namespace

PhysicalType Type::physical() const {
  switch (id) {
    case TypeId::kBoolean:
    case TypeId::kTinyInt:
      return PhysicalType::kInt8;
    case TypeId::kSmallInt:
      return PhysicalType::kInt16;
    case TypeId::kInt:
    case TypeId::kDate:
      return PhysicalType::kInt32;
    case TypeId::kBigInt:
    case TypeId::kDateTime:
    case TypeId::kIpv4:
      return PhysicalType::kInt64;
    case TypeId::kLargeInt:
    case TypeId::kIpv6:
      return PhysicalType::kInt128;
    case TypeId::kFloat:
      return PhysicalType::kFloat;
    case TypeId::kDouble:
      return PhysicalType::kDouble;
    case TypeId::kDecimal:
      if (precision <= 4) return PhysicalType::kInt16;
      if (precision <= 9) return PhysicalType::kInt32;
      return precision <= 18 ? PhysicalType::kInt64 : PhysicalType::kInt128;
    case TypeId::kChar:
    case TypeId::kVarchar:
    case TypeId::kString:
    case TypeId::kVariant:
    case TypeId::kJson:
    case TypeId::kArray:
    case TypeId::kMap:
    case TypeId::kStruct:
    case TypeId::kBitmap:
    case TypeId::kHll:
      return PhysicalType::kString;
  }
  std::unreachable();
}

std::string Type::ToString() const {
  switch (id) {
    case TypeId::kBoolean:
      return "boolean";
    case TypeId::kTinyInt:
      return "tinyint";
    case TypeId::kSmallInt:
      return "smallint";
    case TypeId::kInt:
      return "int";
    case TypeId::kBigInt:
      return "bigint";
    case TypeId::kLargeInt:
      return "largeint";
    case TypeId::kFloat:
      return "float";
    case TypeId::kDouble:
      return "double";
    case TypeId::kDecimal:
      return fmt::format("decimal({},{})", precision, scale);
    case TypeId::kDate:
      return "date";
    case TypeId::kDateTime:
      return scale == 0 ? "datetime" : fmt::format("datetime({})", scale);
    case TypeId::kChar:
      return fmt::format("char({})", length);
    case TypeId::kVarchar:
      return fmt::format("varchar({})", length);
    case TypeId::kString:
      return "text";
    case TypeId::kVariant:
      return "variant";
    case TypeId::kIpv4:
      return "ipv4";
    case TypeId::kIpv6:
      return "ipv6";
    case TypeId::kJson:
      return "json";
    case TypeId::kArray:
      return fmt::format("array<{}>", ListFields(*fields));
    case TypeId::kMap:
      return fmt::format("map<{}>", ListFields(*fields));
    case TypeId::kStruct:
      return fmt::format("struct<{}>", ListFields(*fields));
    case TypeId::kBitmap:
      return "bitmap";
    case TypeId::kHll:
      return "hll";
  }
  std::unreachable();
}

bool Type::HasEqualFields(const Type& other) const {
  return fields && other.fields && *fields == *other.fields;
}

}  // namespace thetis
