#include "query/executor/nested_vectors.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <span>
#include <vector>

#include "query/executor/vectors.h"
#include "types/nested_type.h"
#include "types/nested_value.h"

namespace thetis::query {
namespace {

using duckdb::FlatVector;
using duckdb::idx_t;
using duckdb::list_entry_t;
using duckdb::ListVector;
using duckdb::LogicalType;
using duckdb::StructVector;
using Format = duckdb::RecursiveUnifiedVectorFormat;
using Owner = duckdb::buffer_ptr<duckdb::VectorBuffer>;

// Fills an empty column from chosen rows. A list's child may have others, which hold no values.
void Gather(const Format& format, std::span<const idx_t> rows, Column& column) {
  const duckdb::UnifiedVectorFormat& own = format.unified;
  const Type& type = column.type();
  const size_t width = WidthOf(column.physical());
  const auto* lists = reinterpret_cast<const list_entry_t*>(own.data);
  const auto entries_of = [&](idx_t row) {
    return type.id == TypeId::kStruct ? list_entry_t(row, 1) : lists[own.sel->get_index(row)];
  };
  column.Resize(rows.size());
  std::vector<idx_t> entry_rows;
  for (size_t i = 0; i < rows.size(); ++i) {
    const idx_t index = own.sel->get_index(rows[i]);
    if (!own.validity.RowIsValid(index)) {
      column.SetNull(i);
    } else if (type.is_nested()) {
      const list_entry_t list = entries_of(rows[i]);
      for (idx_t entry = 0; entry < list.length; ++entry) entry_rows.push_back(list.offset + entry);
    } else {
      std::memcpy(column.data() + (i * width), own.data + (index * width), width);
    }
  }
  if (!type.is_nested()) return;

  Entries entries(type);
  const auto& fields = type.id == TypeId::kMap ? format.children[0].children : format.children;
  for (size_t i = 0; i < fields.size(); ++i) Gather(fields[i], entry_rows, entries[i]);
  for (size_t i = 0, first = 0; i < rows.size(); ++i) {
    if (column.IsNull(i)) continue;
    const size_t count = entries_of(rows[i]).length;
    entries.Pack(first, count, column, i);
    first += count;
  }
}

// `vector` is new, and has room for the rows.
void Fill(const Column& column, const Owner& owner, duckdb::Vector& vector);

void FillFields(Entries& entries, const Owner& owner, duckdb::Vector& structs) {
  for (size_t i = 0; i < entries.fields().size(); ++i) {
    Fill(entries[i], owner, *StructVector::GetEntries(structs)[i]);
  }
}

void FillStructs(const Column& column, const Owner& owner, duckdb::Vector& vector) {
  Entries entries(column.type());
  for (size_t row = 0; row < column.size(); ++row) {
    if (!column.IsNull(row)) {
      entries.Unpack(column.GetString(row));
      continue;
    }
    entries.Add();
    for (Column& field : entries.fields()) field.SetNull(row);
  }
  FillFields(entries, owner, vector);
}

void FillLists(const Column& column, const Owner& owner, duckdb::Vector& vector) {
  Entries entries(column.type());
  auto* lists = FlatVector::GetData<list_entry_t>(vector);
  for (size_t row = 0; row < column.size(); ++row) {
    lists[row].offset = entries.size();
    lists[row].length = column.IsNull(row) ? 0 : entries.Unpack(column.GetString(row));
  }
  if (entries.size() == 0) return;
  ListVector::Reserve(vector, entries.size());
  ListVector::SetListSize(vector, entries.size());
  if (column.type().id == TypeId::kMap) {
    FillFields(entries, owner, ListVector::GetEntry(vector));
  } else {
    Fill(entries[0], owner, ListVector::GetEntry(vector));
  }
}

void Fill(const Column& column, const Owner& owner, duckdb::Vector& vector) {
  const Type& type = column.type();
  if (type.id == TypeId::kStruct) {
    FillStructs(column, owner, vector);
  } else if (type.is_nested()) {
    FillLists(column, owner, vector);
  } else {
    std::memcpy(FlatVector::GetData(vector), column.data(),
                column.size() * WidthOf(column.physical()));
    if (owner && type.is_text()) duckdb::StringVector::AddBuffer(vector, owner);
  }
  for (size_t row = 0; column.validity() != nullptr && row < column.size(); ++row) {
    if (column.IsNull(row)) FlatVector::Validity(vector).SetInvalid(row);
  }
}

}  // namespace

LogicalType ToNestedLogicalType(const Type& type) {
  const auto field = [&](size_t index) { return ToLogicalType(FieldType(type, index)); };
  if (type.id == TypeId::kArray) return LogicalType::LIST(field(0));
  if (type.id == TypeId::kMap) return LogicalType::MAP(field(0), field(1));
  duckdb::child_list_t<LogicalType> fields;
  for (size_t i = 0; i < type.fields->size(); ++i)
    fields.emplace_back(NativeFieldName(i), field(i));
  return LogicalType::STRUCT(std::move(fields));
}

std::string NativeFieldName(size_t index) { return "f" + std::to_string(index); }

void ReadNestedVector(duckdb::Vector& vector, size_t rows, Column& column) {
  Format format;
  duckdb::Vector::RecursiveToUnifiedFormat(vector, rows, format);
  std::vector<idx_t> all(rows);
  std::ranges::iota(all, 0);
  Gather(format, all, column);
}

void WriteNestedVector(const Column& column, const Owner& owner, duckdb::Vector& vector) {
  duckdb::Vector filled(vector.GetType(), std::max<idx_t>(column.size(), STANDARD_VECTOR_SIZE));
  Fill(column, owner, filled);
  vector.Reference(filled);
}

}  // namespace thetis::query
