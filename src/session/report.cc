#include "session/report.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <compare>
#include <numeric>
#include <ranges>
#include <tuple>
#include <vector>

#include "base/error.h"
#include "query/kernels/text_kernels.h"
#include "types/datetime.h"

namespace thetis {
namespace {

constexpr size_t kMaxTerms = 32;
constexpr size_t kBatchRows = 2048;

const ReportColumn& GetColumn(std::span<const ReportColumn> columns, std::string_view name) {
  for (const ReportColumn& column : columns) {
    if (absl::EqualsIgnoreCase(column.name, name)) return column;
  }
  Fail(ErrorCode::kUnknownColumn, "Unknown column '{}'. Name one of the result's.", name);
}

bool Meets(const ReportCell& cell, const ast::RowChoice::Condition& condition) {
  if (!cell.text) return false;
  if (!condition.comparison) return query::MatchesLike(*cell.text, condition.value);
  uint64_t number = 0;
  if (cell.number && !absl::SimpleAtoi(condition.value, &number)) {
    Fail(ErrorCode::kBadValue, "Compare column '{}' with a whole number, not '{}'.",
         condition.column, Excerpt(condition.value));
  }
  const auto order = cell.number ? *cell.number <=> number : *cell.text <=> condition.value;
  switch (*condition.comparison) {
    using enum ast::Binary::Op;
    case kEqual:
      return order == 0;
    case kLess:
      return order < 0;
    case kLessOrEqual:
      return order <= 0;
    case kGreater:
      return order > 0;
    case kGreaterOrEqual:
      return order >= 0;
    default:
      return order != 0;
  }
}

std::vector<size_t> ChooseRows(std::span<const ReportColumn> columns, size_t row_count,
                               const ast::RowChoice& choice) {
  if (choice.conditions.size() + choice.order_by.size() > kMaxTerms) {
    Fail(ErrorCode::kLimitExceeded, "A SHOW takes at most {} terms in WHERE and ORDER BY.",
         kMaxTerms);
  }
  std::vector<size_t> rows(row_count);
  std::ranges::iota(rows, 0);
  for (const ast::RowChoice::Condition& condition : choice.conditions) {
    const ReportColumn& column = GetColumn(columns, condition.column);
    std::erase_if(rows, [&](size_t row) { return !Meets(column.cell(row), condition); });
  }
  for (const ast::RowChoice::Order& order : std::views::reverse(choice.order_by)) {
    const ReportColumn& column = GetColumn(columns, order.column);
    std::vector<ReportCell> cells(row_count);
    for (const size_t row : rows) cells[row] = column.cell(row);
    const auto key = [&](size_t row) { return std::tie(cells[row].number, cells[row].text); };
    std::ranges::stable_sort(rows, [&](size_t a, size_t b) {
      return order.descending ? key(b) < key(a) : key(a) < key(b);
    });
  }
  rows.erase(rows.begin(), rows.begin() + std::min<uint64_t>(choice.offset, rows.size()));
  rows.resize(std::min<uint64_t>(choice.limit, rows.size()));
  return rows;
}

}  // namespace

ReportCell ReportCell::Time(int64_t unix_seconds) {
  std::string text;
  AppendDateTime(unix_seconds * kMicrosPerSecond, 0, text);
  return {text};
}

ReportCell ReportCell::Size(uint64_t bytes) {
  constexpr std::array kUnits = {"B", "KB", "MB", "GB", "TB", "PB", "EB"};
  size_t unit = 0;
  auto amount = static_cast<double>(bytes);
  for (; amount >= 1024; ++unit) amount /= 1024;
  return {fmt::format("{:.3f} {}", amount, bytes == 0 ? "" : kUnits[unit]), bytes};
}

void SendReport(std::span<const ReportColumn> columns, size_t row_count,
                const ast::RowChoice& choice, ResultSink& sink) {
  const std::vector<size_t> rows = ChooseRows(columns, row_count, choice);
  std::vector<ResultColumn> header;
  std::vector<Column> batch;
  for (const ReportColumn& column : columns) {
    header.push_back({.name = std::string(column.name), .type = {.id = TypeId::kString}});
    batch.emplace_back(header.back().type);
  }
  sink.Begin(header);
  for (const auto chunk : std::views::chunk(rows, kBatchRows)) {
    for (size_t i = 0; i < columns.size(); ++i) {
      batch[i].Clear();
      for (const size_t row : chunk) {
        if (const ReportCell cell = columns[i].cell(row); cell.text) {
          batch[i].SetString(batch[i].AddRow(), *cell.text);
        } else {
          batch[i].SetNull(batch[i].AddRow());
        }
      }
    }
    sink.Write(batch);
  }
}

}  // namespace thetis
