#include "sql/type_parser.h"

#include "types/nested_type.h"

#include <fmt/format.h>

#include <array>
#include <utility>
#include <vector>

namespace thetis {
namespace {

constexpr uint8_t kDefaultDecimalScale = 9;
constexpr uint32_t kMaxCharBytes = 255;
constexpr uint32_t kMaxVarcharBytes = 65533;
constexpr uint32_t kMaxDisplayWidth = 255;

constexpr auto kTypeNames = std::to_array<std::pair<std::string_view, TypeId>>({
    {"BOOLEAN", TypeId::kBoolean},   {"BOOL", TypeId::kBoolean},
    {"TINYINT", TypeId::kTinyInt},   {"SMALLINT", TypeId::kSmallInt},
    {"INT", TypeId::kInt},           {"INTEGER", TypeId::kInt},
    {"BIGINT", TypeId::kBigInt},     {"LARGEINT", TypeId::kLargeInt},
    {"FLOAT", TypeId::kFloat},       {"DOUBLE PRECISION", TypeId::kDouble},
    {"DOUBLE", TypeId::kDouble},     {"DECIMAL", TypeId::kDecimal},
    {"DECIMALV3", TypeId::kDecimal}, {"NUMERIC", TypeId::kDecimal},
    {"DATE", TypeId::kDate},         {"DATEV2", TypeId::kDate},
    {"DATETIME", TypeId::kDateTime}, {"DATETIMEV2", TypeId::kDateTime},
    {"CHAR", TypeId::kChar},         {"VARCHAR", TypeId::kVarchar},
    {"STRING", TypeId::kString},     {"TEXT", TypeId::kString},
    {"VARIANT", TypeId::kVariant},   {"BITMAP", TypeId::kBitmap},
    {"HLL", TypeId::kHll},           {"JSON", TypeId::kJson},
    {"JSONB", TypeId::kJson},        {"IPV4", TypeId::kIpv4},
    {"IPV6", TypeId::kIpv6},         {"ARRAY", TypeId::kArray},
    {"MAP", TypeId::kMap},           {"STRUCT", TypeId::kStruct},
});

// The type that a name means without parameters.
Type ParseTypeName(TokenStream& tokens) {
  for (const auto& [name, id] : kTypeNames) {
    if (!tokens.Accept(name)) continue;
    if (id == TypeId::kDecimal) {
      return {.id = id, .precision = kMaxDecimalPrecision, .scale = kDefaultDecimalScale};
    }
    if (id == TypeId::kChar) return {.id = id, .length = 1};
    if (id == TypeId::kVarchar) return {.id = id, .length = kMaxVarcharBytes};
    return {.id = id};
  }
  tokens.Refuse({"QUANTILE_STATE", "AGG_STATE", "TIME", "TIMESTAMPTZ", "VARBINARY"});
  tokens.FailExpected("a type, such as INT, DOUBLE, DATETIME, VARCHAR(n), STRING or VARIANT");
}

void ParseParameters(TokenStream& tokens, Type& type) {
  if (type.is_integer()) {
    // MySQL's display width, which means nothing in Doris either.
    tokens.ExpectInteger("a display width", 0, kMaxDisplayWidth);
  } else if (type.id == TypeId::kDecimal) {
    type.precision = tokens.ExpectInteger("a precision", 1, kMaxDecimalPrecision);
    type.scale = tokens.Accept(",") ? tokens.ExpectInteger("a scale", 0, type.precision) : 0;
  } else if (type.id == TypeId::kDateTime) {
    type.scale = tokens.ExpectInteger("the digits of a second", 0, kMaxDateTimeScale);
  } else if (type.id == TypeId::kChar) {
    type.length = tokens.ExpectInteger("a length", 1, kMaxCharBytes);
  } else if (type.id != TypeId::kVarchar) {
    tokens.FailSyntax(type.ToString() + " takes no parameters");
  } else if (!tokens.Accept("*")) {
    type.length = tokens.ExpectInteger("a length", 1, kMaxVarcharBytes);
  }
}

Type ParseTypeWithin(TokenStream& tokens, size_t depth);

// After ARRAY, MAP or STRUCT.
Type ParseNestedType(TokenStream& tokens, TypeId id, size_t depth) {
  if (depth == kMaxTypeDepth) {
    tokens.FailLimit(
        fmt::format("ARRAY, MAP and STRUCT nest at most {} deep. Use a VARIANT", kMaxTypeDepth));
  }
  const auto parse_field = [&] {
    TypeField field;
    if (id == TypeId::kStruct) {
      field.name = tokens.ExpectAnyName("a field name");
      tokens.Expect(":");
    }
    field.type = ParseTypeWithin(tokens, depth + 1);
    if (tokens.At("COMMENT")) tokens.FailUnsupported("A COMMENT on a field");
    return field;
  };
  tokens.Expect("<");
  std::vector<TypeField> fields =
      id == TypeId::kStruct ? tokens.ExpectList(parse_field) : std::vector{parse_field()};
  if (id == TypeId::kMap) {
    tokens.Expect(",");
    fields.push_back(parse_field());
  }
  tokens.Expect(">");
  return NestedType(id, std::move(fields));
}

// `depth` counts the nested types around it.
Type ParseTypeWithin(TokenStream& tokens, size_t depth) {
  Type type = ParseTypeName(tokens);
  if (type.is_nested()) return ParseNestedType(tokens, type.id, depth);
  if (tokens.Accept("(")) {
    ParseParameters(tokens, type);
    tokens.Expect(")");
  }
  tokens.Refuse({"UNSIGNED", "ZEROFILL"});
  return type;
}

}  // namespace

Type ParseType(TokenStream& tokens) { return ParseTypeWithin(tokens, 0); }

Type ParseCastType(TokenStream& tokens) {
  if (tokens.AcceptAny({"SIGNED INTEGER", "SIGNED INT", "SIGNED"})) return {.id = TypeId::kBigInt};
  if (tokens.AcceptAny({"UNSIGNED INTEGER", "UNSIGNED INT", "UNSIGNED"})) {
    return {.id = TypeId::kLargeInt};
  }
  if (!tokens.AtAny({"CHAR (", "VARCHAR ("}) && tokens.AcceptAny({"CHAR", "VARCHAR"})) {
    return {.id = TypeId::kString};
  }
  return ParseType(tokens);
}

}  // namespace thetis
