#include "segment/row_block.h"

#include <concepts>

namespace thetis {
namespace {

using BlockColumn = std::variant<Column, ShreddedDocuments>;

// Adds one column's part of each row's weight. `locate` gives a row's column and its place there.
void AddWeights(const BlockColumn& sample, const auto& locate, std::span<uint32_t> weights) {
  if (std::holds_alternative<ShreddedDocuments>(sample)) {
    for (size_t i = 0; i < weights.size(); ++i) {
      const auto [values, row] = locate(i);
      weights[i] += std::get<ShreddedDocuments>(*values).rows[row].weight_bytes;
    }
    return;
  }
  const PhysicalType physical = std::get<Column>(sample).physical();
  const size_t width = WidthOf(physical);
  for (uint32_t& weight : weights) weight += width;
  if (physical != PhysicalType::kString) return;
  for (size_t i = 0; i < weights.size(); ++i) {
    const auto [values, row] = locate(i);
    weights[i] += std::get<Column>(*values).GetString(row).size();
  }
}

}  // namespace

Buffer<uint32_t> RowBlock::RowWeights() const {
  Buffer<uint32_t> weights;
  weights.assign(row_count, 0);
  for (const BlockColumn& values : columns) {
    AddWeights(values, [&](size_t row) { return std::pair(&values, row); }, weights);
  }
  return weights;
}

std::span<const RowRef> PickedRows::RefsOf(size_t column) const {
  const auto* others = columns.empty() ? nullptr : std::get_if<Buffer<RowRef>>(&columns[column]);
  return others != nullptr ? *others : rows;
}

Buffer<uint32_t> PickedRows::Weights(std::span<const RowBlock* const> blocks,
                                     size_t column_count) const {
  Buffer<uint32_t> weights;
  weights.assign(rows.size(), 0);
  for (size_t column = 0; column < column_count; ++column) {
    if (const Column* own = OwnValuesOf(column)) {
      const bool is_string = own->physical() == PhysicalType::kString;
      const size_t width = WidthOf(own->physical());
      for (size_t i = 0; i < rows.size(); ++i)
        weights[i] += width + (is_string ? own->GetString(i).size() : 0);
      continue;
    }
    const std::span<const RowRef> refs = RefsOf(column);
    const auto locate = [&](size_t i) {
      return std::pair(&blocks[refs[i].block]->columns[column], refs[i].row);
    };
    AddWeights(blocks.front()->columns[column], locate, weights);
  }
  return weights;
}

Column GatherColumn(std::span<const RowBlock* const> blocks, size_t column,
                    std::span<const RowRef> rows) {
  Column out(blocks.front()->column(column).type());
  out.Resize(rows.size());
  VisitPhysical(out.physical(), [&]<typename T>(std::type_identity<T>) {
    for (size_t i = 0; i < rows.size(); ++i) {
      const Column& source = blocks[rows[i].block]->column(column);
      if (source.IsNull(rows[i].row)) {
        out.SetNull(i);
      } else if constexpr (std::same_as<T, StringRef>) {
        out.SetString(i, source.GetString(rows[i].row));
      } else {
        out.values<T>()[i] = source.values<T>()[rows[i].row];
      }
    }
  });
  return out;
}

}  // namespace thetis
