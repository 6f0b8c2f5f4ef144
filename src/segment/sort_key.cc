#include "segment/sort_key.h"

#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <limits>
#include <numeric>
#include <vector>

#include "variant/path.h"

namespace thetis {
namespace {

constexpr char kNull = 0;
constexpr char kString = 1;

// A byte that orders by sign and length, then the significant bytes from the highest.
void AppendInteger(Int128 value, std::string& key) {
  const auto magnitude = static_cast<UInt128>(value < 0 ? ~value : value);
  const auto high = static_cast<uint64_t>(magnitude >> 64);
  const int bits =
      high != 0 ? 64 + std::bit_width(high) : std::bit_width(static_cast<uint64_t>(magnitude));
  const int size = (bits + 7) / 8;
  key.push_back(static_cast<char>(value < 0 ? 0x7F - size : 0x80 + size));
  const auto bytes = std::bit_cast<std::array<char, sizeof(value)>>(std::byteswap(value));
  key.append(bytes.end() - size, size);
}

void AppendDouble(double value, std::string& key) {
  if (std::isnan(value)) value = std::numeric_limits<double>::quiet_NaN();
  // Adding zero turns negative zero positive.
  const auto bits = std::bit_cast<int64_t>(value + 0.0);
  AppendInteger(bits < 0 ? bits ^ std::numeric_limits<int64_t>::max() : bits, key);
}

void AppendString(std::string_view value, std::string& key) {
  key.push_back(kString);
  AppendEncodedKey(value, key);
}

std::vector<uint32_t> FirstColumns(size_t count) {
  std::vector<uint32_t> columns(count);
  std::ranges::iota(columns, 0);
  return columns;
}

}  // namespace

void AppendSortKey(const Scalar& value, std::string& key) {
  if (const auto* integer = std::get_if<Int128>(&value)) {
    AppendInteger(*integer, key);
  } else if (const auto* number = std::get_if<double>(&value)) {
    AppendDouble(*number, key);
  } else {
    AppendString(std::get<std::string>(value), key);
  }
}

void AppendSortKey(const Column& column, size_t row, std::string& key) {
  if (column.IsNull(row)) {
    key.push_back(kNull);
    return;
  }
  VisitPhysical(column.physical(), [&]<typename T>(std::type_identity<T>) {
    const T& value = column.values<T>()[row];
    if constexpr (std::same_as<T, StringRef>) {
      AppendString(value.view(), key);
    } else if constexpr (std::floating_point<T>) {
      AppendDouble(value, key);
    } else {
      AppendInteger(value, key);
    }
  });
}

void MakeSortKey(const RowBlock& block, size_t row, size_t key_count, std::string& key) {
  key.clear();
  for (size_t column = 0; column < key_count; ++column)
    AppendSortKey(block.column(column), row, key);
}

SortKeys::SortKeys(const RowBlock& block, std::span<const uint32_t> columns)
    : ends_(block.row_count + 1) {
  ends_[0] = 0;
  for (size_t row = 0; row < block.row_count; ++row) {
    for (const uint32_t column : columns) AppendSortKey(block.column(column), row, bytes_);
    ends_[row + 1] = bytes_.size();
  }
}

SortKeys::SortKeys(const RowBlock& block, size_t key_count)
    : SortKeys(block, FirstColumns(key_count)) {}

}  // namespace thetis
