#include "query/executor/vectors.h"

#include "query/executor/nested_vectors.h"
#include "query/sql_types.h"
#include "types/text.h"

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

namespace thetis::query {
namespace {

static_assert(sizeof(duckdb::string_t) == sizeof(StringRef));
static_assert(duckdb::string_t::INLINE_BYTES == StringRef::kInlineBytes);

constexpr size_t kRowsPerWord = 64;

class ArenaBuffer final : public duckdb::VectorBuffer {
 public:
  explicit ArenaBuffer(Arena arena)
      : VectorBuffer(duckdb::VectorBufferType::OPAQUE_BUFFER), arena_(std::move(arena)) {}

 private:
  Arena arena_;
};

duckdb::buffer_ptr<duckdb::VectorBuffer> TakeStrings(Column& column) {
  return duckdb::make_buffer<ArenaBuffer>(std::exchange(column.arena(), Arena()));
}

duckdb::LogicalType Named(duckdb::LogicalType carrier, const Type& type) {
  carrier.SetAlias(type.ToString());
  return carrier;
}

void CopyValidity(const Column& column, duckdb::Vector& vector) {
  duckdb::ValidityMask& mask = duckdb::FlatVector::Validity(vector);
  mask.Reset();
  if (column.validity() == nullptr) return;
  mask.Initialize();
  std::copy_n(column.validity(), (column.size() + kRowsPerWord - 1) / kRowsPerWord, mask.GetData());
}

}  // namespace

duckdb::LogicalType ToLogicalType(const Type& type) {
  using duckdb::LogicalType;
  switch (type.id) {
    case TypeId::kBoolean:
      return LogicalType::BOOLEAN;
    case TypeId::kTinyInt:
      return LogicalType::TINYINT;
    case TypeId::kSmallInt:
      return LogicalType::SMALLINT;
    case TypeId::kInt:
      return LogicalType::INTEGER;
    case TypeId::kBigInt:
      return LogicalType::BIGINT;
    case TypeId::kLargeInt:
      return LogicalType::HUGEINT;
    case TypeId::kFloat:
      return LogicalType::FLOAT;
    case TypeId::kDouble:
      return LogicalType::DOUBLE;
    case TypeId::kDecimal:
      return LogicalType::DECIMAL(type.precision, type.scale);
    case TypeId::kDate:
      return LogicalType::DATE;
    case TypeId::kDateTime:
      return LogicalType::TIMESTAMP;
    case TypeId::kChar:
    case TypeId::kVarchar:
    case TypeId::kString:
      return LogicalType::VARCHAR;
    case TypeId::kIpv4:
      return Named(LogicalType::BIGINT, type);
    case TypeId::kIpv6:
      return Named(LogicalType::HUGEINT, type);
    case TypeId::kArray:
    case TypeId::kMap:
    case TypeId::kStruct:
      return ToNestedLogicalType(type);
    case TypeId::kVariant:
    case TypeId::kJson:
    case TypeId::kBitmap:
    case TypeId::kHll:
      return LogicalType::BLOB;
  }
  std::unreachable();
}

std::optional<std::string> AddressText(const duckdb::Value& value) {
  for (const Type& type : {kIpv4, kIpv6}) {
    if (value.type() != ToLogicalType(type)) continue;
    duckdb::Vector vector(value);
    Column column(type);
    ReadVector(vector, 1, column);
    std::string text;
    AppendText(column, 0, text);
    return text;
  }
  return std::nullopt;
}

duckdb::Value ToValue(const Column& column, size_t row) {
  duckdb::Vector vector(ToLogicalType(column.type()), nullptr);
  LendColumn(column, vector);
  return vector.GetValue(row);
}

void ReadVector(duckdb::Vector& vector, size_t rows, Column& column) {
  column.Clear();
  if (column.type().is_nested()) {
    ReadNestedVector(vector, rows, column);
    return;
  }
  duckdb::UnifiedVectorFormat format;
  vector.ToUnifiedFormat(rows, format);
  column.Resize(rows);
  VisitPhysical(column.physical(), [&]<typename T>(std::type_identity<T>) {
    if (!format.sel->IsSet()) {
      std::memcpy(column.data(), format.data, rows * sizeof(T));
      return;
    }
    for (size_t row = 0; row < rows; ++row) {
      std::memcpy(column.data() + (row * sizeof(T)),
                  format.data + (format.sel->get_index(row) * sizeof(T)), sizeof(T));
    }
  });
  if (format.validity.AllValid()) return;
  for (size_t row = 0; row < rows; ++row) {
    if (!format.validity.RowIsValid(format.sel->get_index(row))) column.SetNull(row);
  }
}

void LendColumn(const Column& column, duckdb::Vector& vector) {
  if (column.type().is_nested()) {
    WriteNestedVector(column, nullptr, vector);
    return;
  }
  // The executor has no read-only vectors, but it never writes to an operator's input.
  duckdb::FlatVector::SetData(vector, duckdb::data_ptr_cast(const_cast<char*>(column.data())));
  CopyValidity(column, vector);
}

void MoveColumn(Column& column, duckdb::Vector& vector) {
  if (column.type().is_nested()) {
    WriteNestedVector(column, TakeStrings(column), vector);
    return;
  }
  std::memcpy(duckdb::FlatVector::GetData(vector), column.data(),
              column.size() * WidthOf(column.physical()));
  CopyValidity(column, vector);
  if (column.arena().allocated_bytes() == 0) return;
  duckdb::StringVector::AddBuffer(vector, TakeStrings(column));
}

}  // namespace thetis::query
