#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "types/column.h"

// Values of ARRAY, MAP and STRUCT, which a Column holds as bytes: see docs/format/nested.md.
namespace thetis {

// Nested values taken apart: a column for each field of their type, and a row for each entry. An
// entry is an element of an ARRAY, a key and its value in a MAP, or all the fields of a STRUCT.
//
// Making one is cheap enough for each value, since a thread reuses the memory of those before.
class Entries {
 public:
  explicit Entries(const Type& nested);
  Entries(const Entries&) = delete;
  Entries& operator=(const Entries&) = delete;
  ~Entries();

  size_t size() const { return fields_.front().size(); }
  std::span<Column> fields() { return fields_; }
  Column& operator[](size_t field) { return fields_[field]; }

  // Adds an entry whose fields the caller must set, and returns its number.
  size_t Add();
  void Clear();

  // Adds the entries of `value` and returns their count. Long strings stay in `value`, which must
  // outlive them. Damaged bytes fail with kCorruption.
  size_t Unpack(std::string_view value);

  // Sets `row` of `out` to the value that has `count` entries from `first` on.
  void Pack(size_t first, size_t count, Column& out, size_t row) const;
  void Pack(Column& out, size_t row) const { Pack(0, size(), out, row); }

  // For a MAP whose keys are not NULL. The first entry whose key comes again.
  std::optional<size_t> FindRepeatedKey() const;
  // Of entries with equal keys, keeps the last.
  void DropRepeatedKeys();

 private:
  // Keeps the address of the fields, by which spare columns are found, from being reused.
  Type type_;
  std::vector<Column> fields_;
};

}  // namespace thetis
