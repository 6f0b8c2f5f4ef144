#include "table/row_folder.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "table/value_merger.h"

namespace thetis {
namespace {

bool AnyIsPartial(UpdateRules rules) { return std::ranges::any_of(rules, &UpdateRule::is_partial); }

// Applies the rows of a UNIQUE KEY table's keys one after the other.
class UniqueFolder {
 public:
  UniqueFolder(const TableSchema& schema, Blocks blocks, UpdateRules rules)
      : schema_(schema), blocks_(blocks), rules_(rules) {
    if (!AnyIsPartial(rules)) return;
    values_.resize(schema.columns.size());
    for (size_t column = 0; column < values_.size(); ++column) {
      folded_.picked.columns.emplace_back(Buffer<RowRef>());
    }
  }

  FoldedRows Fold(const KeyGroups& groups) {
    PickedRows& picked = folded_.picked;
    picked.rows.reserve(groups.size());
    for (uint32_t group = 0; group < groups.size(); ++group) {
      const RowRef last = FoldGroup(groups[group]);
      if (IsStored(last)) {
        folded_.stale_groups.push_back(group);
        continue;
      }
      if (Deletes(last)) folded_.tombstones.push_back(picked.rows.size());
      picked.rows.push_back(last);
      for (size_t column = 0; column < values_.size(); ++column) {
        std::get<Buffer<RowRef>>(picked.columns[column]).push_back(values_[column]);
      }
    }
    return std::move(folded_);
  }

 private:
  // Returns the last row that took effect.
  RowRef FoldGroup(std::span<const RowRef> rows) {
    const std::optional<uint32_t> sequence = schema_.sequence_column;
    std::optional<RowRef> last;
    RowRef sequence_row{};
    for (const RowRef row : rows) {
      const bool has_sequence = sequence && Gives(row, *sequence);
      if (last && has_sequence &&
          IsLess(ColumnOf(row, *sequence), row.row, ColumnOf(sequence_row, *sequence),
                 sequence_row.row)) {
        continue;
      }
      // A row without a sequence keeps its key's, so that older rows stay older.
      if (!last || has_sequence) sequence_row = row;
      if (!values_.empty()) {
        TakeValues(row, last && !Deletes(*last));
        if (sequence) values_[*sequence] = sequence_row;
      }
      last = row;
    }
    return *last;
  }

  void TakeValues(RowRef row, bool key_has_row) {
    const bool starts_afresh = !key_has_row || Deletes(row);
    if (!key_has_row && !IsStored(row) && !Deletes(row)) CheckNewRow(row);
    for (size_t column = 0; column < values_.size(); ++column) {
      if (starts_afresh || Gives(row, column)) values_[column] = row;
    }
  }

  void CheckNewRow(RowRef row) const {
    const auto key = [&] { return DescribeKey(schema_, *blocks_[row.block], row.row); };
    if (rules_[row.block]->refuses_new_keys()) {
      Fail(ErrorCode::kBadValue,
           "The table has no row with the key {} to update. Insert it first, or set "
           "partial_update_new_key_behavior to APPEND.",
           key());
    }
    for (size_t column = 0; column < values_.size(); ++column) {
      if (schema_.columns[column].nullable || !IsNullAt(blocks_, column, row)) continue;
      Fail(ErrorCode::kBadValue,
           "The key {} is new, and column '{}' is NOT NULL and has no default. Give it a value.",
           key(), schema_.columns[column].name);
    }
  }

  bool IsStored(RowRef row) const { return row.block >= rules_.size(); }
  const Column& ColumnOf(RowRef row, size_t column) const {
    return blocks_[row.block]->column(column);
  }
  bool Gives(RowRef row, size_t column) const {
    return IsStored(row) || rules_[row.block]->Gives(*blocks_[row.block], row.row, column);
  }
  bool Deletes(RowRef row) const {
    return schema_.delete_sign_column &&
           ColumnOf(row, *schema_.delete_sign_column).values<int8_t>()[row.row] != 0;
  }

  const TableSchema& schema_;
  Blocks blocks_;
  UpdateRules rules_;
  // With partial updates, the row that each column of the key takes its value from.
  std::vector<RowRef> values_;
  FoldedRows folded_;
};

FoldedRows Aggregate(const TableSchema& schema, Blocks blocks, const KeyGroups& groups) {
  FoldedRows folded;
  for (size_t group = 0; group < groups.size(); ++group) {
    folded.picked.rows.push_back(groups[group].back());
  }
  if (groups.size() == groups.rows.size()) return folded;
  for (size_t column = 0; column < schema.columns.size(); ++column) {
    folded.picked.columns.push_back(MergeValues(schema, column, blocks, groups));
  }
  return folded;
}

}  // namespace

std::vector<bool> ColumnsToFold(const TableSchema& schema, UpdateRules rules) {
  std::vector<bool> needed(schema.columns.size());
  const bool is_partial = AnyIsPartial(rules);
  for (size_t column = schema.key_count; column < needed.size(); ++column) {
    const Aggregation aggregation = schema.columns[column].aggregation;
    const auto is_given = [&](const UpdateRule* rule) { return rule->AlwaysGives(column); };
    needed[column] = column == schema.sequence_column ||
                     (aggregation != Aggregation::kNone && aggregation != Aggregation::kReplace) ||
                     (is_partial && (column == schema.delete_sign_column ||
                                     !std::ranges::all_of(rules, is_given)));
  }
  return needed;
}

FoldedRows FoldRows(const TableSchema& schema, Blocks blocks, UpdateRules rules,
                    const KeyGroups& groups) {
  return schema.model == KeyModel::kAggregate ? Aggregate(schema, blocks, groups)
                                              : UniqueFolder(schema, blocks, rules).Fold(groups);
}

}  // namespace thetis
