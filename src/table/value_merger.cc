#include "table/value_merger.h"

#include <fmt/format.h>

#include <cmath>
#include <concepts>
#include <utility>

#include "base/error.h"
#include "types/bitmap.h"
#include "types/hll.h"
#include "types/store.h"
#include "types/text.h"

namespace thetis {
namespace {

// Of each group's rows, the last for which `replaces` held against the best before it.
Buffer<RowRef> Choose(const KeyGroups& groups, const auto& replaces) {
  Buffer<RowRef> chosen(groups.size());
  for (size_t group = 0; group < groups.size(); ++group) {
    RowRef best = groups[group].front();
    for (const RowRef row : groups[group].subspan(1)) {
      if (replaces(row, best)) best = row;
    }
    chosen[group] = best;
  }
  return chosen;
}

Buffer<RowRef> ChooseExtreme(Blocks blocks, size_t column, const KeyGroups& groups, bool greatest) {
  return Choose(groups, [&](RowRef row, RowRef best) {
    if (IsNullAt(blocks, column, row)) return false;
    if (IsNullAt(blocks, column, best)) return true;
    if (greatest) std::swap(row, best);
    return IsLess(blocks[row.block]->column(column), row.row, blocks[best.block]->column(column),
                  best.row);
  });
}

// Sets `out_row` to the sum of the values that are not NULL, or to NULL. False if it overflows.
template <typename T>
bool Sum(Blocks blocks, size_t column, std::span<const RowRef> rows, Column& out, size_t out_row) {
  std::conditional_t<std::floating_point<T>, double, Int128> sum = 0;
  bool has_value = false;
  // How often the sum has wrapped, upwards less downwards; or whether a value was not finite.
  int64_t excess = 0;
  for (const RowRef row : rows) {
    const Column& values = blocks[row.block]->column(column);
    if (values.IsNull(row.row)) continue;
    has_value = true;
    const T value = values.values<T>()[row.row];
    if constexpr (std::floating_point<T>) {
      sum += value;
      excess += std::isfinite(value) ? 0 : 1;
    } else if (__builtin_add_overflow(sum, Int128{value}, &sum)) {
      excess += value > 0 ? 1 : -1;
    }
  }
  if (!has_value) {
    out.SetNull(out_row);
    return true;
  }
  if constexpr (std::floating_point<T>) {
    out.values<T>()[out_row] = static_cast<T>(sum);
    return excess > 0 || std::isfinite(out.values<T>()[out_row]);
  } else {
    return excess == 0 && StoreUnscaled(out, out_row, sum) == Conversion::kOk;
  }
}

Column SumGroups(const TableSchema& schema, size_t column, Blocks blocks, const KeyGroups& groups) {
  Column sums(schema.columns[column].type);
  sums.Resize(groups.size());
  VisitPhysical(sums.physical(), [&]<typename T>(std::type_identity<T>) {
    if constexpr (!std::same_as<T, StringRef>) {
      for (size_t group = 0; group < groups.size(); ++group) {
        if (Sum<T>(blocks, column, groups[group], sums, group)) continue;
        const RowRef row = groups[group].back();
        Fail(ErrorCode::kOutOfRange,
             "The SUM of column '{}' for the key {} is out of range for {}. Widen the column with "
             "ALTER TABLE ... MODIFY COLUMN.",
             schema.columns[column].name, DescribeKey(schema, *blocks[row.block], row.row),
             sums.type().ToString());
      }
    }
  });
  return sums;
}

template <typename Sketch>
Column UniteGroups(const TableSchema& schema, size_t column, Blocks blocks,
                   const KeyGroups& groups) {
  Column unions(schema.columns[column].type);
  unions.Resize(groups.size());
  std::vector<std::string_view> parts;
  std::string bytes;
  for (size_t group = 0; group < groups.size(); ++group) {
    parts.clear();
    for (const RowRef row : groups[group]) {
      const Column& values = blocks[row.block]->column(column);
      if (!values.IsNull(row.row)) parts.push_back(values.GetString(row.row));
    }
    if (parts.empty()) {
      unions.SetNull(group);
    } else if (parts.size() == 1) {
      unions.SetString(group, parts.front());
    } else {
      Sketch sketch = Sketch::Parse(parts.front());
      for (const std::string_view part : std::span(parts).subspan(1))
        sketch.Merge(Sketch::Parse(part));
      sketch.Serialize(bytes);
      unions.SetString(group, bytes);
    }
  }
  return unions;
}

}  // namespace

PickedRows::Values MergeValues(const TableSchema& schema, size_t column, Blocks blocks,
                               const KeyGroups& groups) {
  switch (schema.columns[column].aggregation) {
    case Aggregation::kNone:
    case Aggregation::kReplace:
      return {};
    case Aggregation::kReplaceIfNotNull:
      return Choose(groups, [&](RowRef row, RowRef) { return !IsNullAt(blocks, column, row); });
    case Aggregation::kMin:
      return ChooseExtreme(blocks, column, groups, false);
    case Aggregation::kMax:
      return ChooseExtreme(blocks, column, groups, true);
    case Aggregation::kSum:
      return SumGroups(schema, column, blocks, groups);
    case Aggregation::kBitmapUnion:
      return UniteGroups<Bitmap>(schema, column, blocks, groups);
    case Aggregation::kHllUnion:
      return UniteGroups<Hll>(schema, column, blocks, groups);
  }
  std::unreachable();
}

bool IsNullAt(Blocks blocks, size_t column, RowRef row) {
  const auto& values = blocks[row.block]->columns[column];
  if (const auto* plain = std::get_if<Column>(&values)) return plain->IsNull(row.row);
  return std::get<ShreddedDocuments>(values).rows[row.row].count == 0;
}

bool IsLess(const Column& left, size_t left_row, const Column& right, size_t right_row) {
  if (right.IsNull(right_row)) return false;
  if (left.IsNull(left_row)) return true;
  return VisitPhysical(left.physical(), [&]<typename T>(std::type_identity<T>) {
    const T& first = left.values<T>()[left_row];
    const T& second = right.values<T>()[right_row];
    if constexpr (std::same_as<T, StringRef>) {
      return first.view() < second.view();
    } else if constexpr (std::floating_point<T>) {
      return first < second || (std::isnan(second) && !std::isnan(first));
    } else {
      return first < second;
    }
  });
}

std::string DescribeKey(const TableSchema& schema, const RowBlock& block, size_t row) {
  std::string text;
  for (size_t column = 0; column < schema.key_count; ++column) {
    std::string value;
    if (block.column(column).IsNull(row)) {
      value = "NULL";
    } else {
      AppendText(block.column(column), row, value);
    }
    text += fmt::format("{}{} = {}", column == 0 ? "" : ", ", schema.columns[column].name,
                        Excerpt(value));
  }
  return fmt::format("({})", text);
}

}  // namespace thetis
