#include "load/row_transform.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "load/body_chunk.h"
#include "query/query_engine.h"
#include "query/row_expression.h"
#include "table/row_error.h"

namespace thetis {
namespace {

std::unique_ptr<const RowExpression> Compile(QueryEngine& engine, std::string_view header,
                                             const ast::Expr& value,
                                             std::span<const RowExpression::Variable> variables,
                                             const RowExpression::Target& target) try {
  return engine.Compile(value, variables, target);
} catch (const Error& error) {
  Fail(error.code(), "In the header '{}': {}{}", header, error.what(),
       error.code() == ErrorCode::kUnknownColumn
           ? " An expression can use the load's fields, which the header 'columns' may list."
           : "");
}

}  // namespace

struct RowTransform::Batch {
  Column Compute(const RowExpression& expression) {
    std::vector<Column> inputs;
    for (const size_t input : expression.inputs()) inputs.push_back(*std::move(variables[input]));
    try {
      Column values = expression.Compute(inputs, selected.size());
      for (size_t i = 0; i < inputs.size(); ++i) {
        variables[expression.inputs()[i]] = std::move(inputs[i]);
      }
      return values;
    } catch (const RowError& error) {
      throw BadRowError(error.code(), error.cause(),
                        {.row = selected[error.row() - 1], .column = error.column()});
    }
  }

  // Empty for a source that is not read.
  std::vector<std::optional<Column>> variables;
  Buffer<uint32_t> selected;
};

RowTransform::RowTransform(QueryEngine& engine, std::vector<LoadColumn> columns,
                           std::span<const Source> sources, std::span<const Step> steps,
                           const ast::Expr* where)
    : columns_(std::move(columns)),
      column_variables_(columns_.size()),
      source_count_(sources.size()) {
  std::vector<RowExpression::Variable> variables;
  const auto declare = [&](std::string_view name, const Type& type, std::optional<size_t> column) {
    if (column) column_variables_[*column] = variables.size();
    is_used_.push_back(column.has_value());
    variables.emplace_back(name, type);
  };
  for (const auto& [name, column] : sources) {
    declare(name, column ? columns_[*column].type : Type{.id = TypeId::kString}, column);
  }
  for (const Step& step : steps) {
    RowExpression::Target target{.name = std::string(step.name)};
    if (step.column) target.type = columns_[*step.column].type;
    steps_.push_back(Compile(engine, step.header, *step.value, variables, target));
    for (const size_t input : steps_.back()->inputs()) is_used_[input] = true;
    for (RowExpression::Variable& variable : variables) {
      if (absl::EqualsIgnoreCase(variable.name, step.name)) variable.name = {};
    }
    declare(step.name, steps_.back()->type(), step.column);
  }
  if (where == nullptr) return;
  where_ = Compile(engine, "where", *where, variables, {});
  for (const size_t input : where_->inputs()) {
    is_used_[input] = true;
    if (input < source_count_) continue;
    steps_before_where_ = std::max(steps_before_where_, input - source_count_ + 1);
  }
}

RowTransform::~RowTransform() = default;

RowTransform::Result RowTransform::Apply(std::vector<Column> inputs, size_t rows) const {
  Batch batch{.variables = std::vector<std::optional<Column>>(source_count_),
              .selected = Buffer<uint32_t>(rows)};
  std::ranges::iota(batch.selected, 0);
  auto input = inputs.begin();
  for (size_t source = 0; source < source_count_; ++source) {
    if (Reads(source)) batch.variables[source] = std::move(*input++);
  }
  for (size_t step = 0; step <= steps_.size(); ++step) {
    if (where_ && step == steps_before_where_) Select(batch);
    if (step < steps_.size()) batch.variables.emplace_back(batch.Compute(*steps_[step]));
  }
  Result result;
  result.columns.reserve(columns_.size());
  for (size_t index = 0; index < columns_.size(); ++index) {
    result.columns.push_back(TakeColumn(index, batch));
  }
  result.selected = std::move(batch.selected);
  return result;
}

void RowTransform::Select(Batch& batch) const {
  const Column passes = batch.Compute(*where_);
  batch.selected.clear();
  for (uint32_t row = 0; row < passes.size(); ++row) {
    if (passes.values<int8_t>()[row] != 0) batch.selected.push_back(row);
  }
  if (batch.selected.size() == passes.size()) return;
  for (std::optional<Column>& variable : batch.variables) {
    if (variable) variable->Keep(batch.selected);
  }
}

Column RowTransform::TakeColumn(size_t index, Batch& batch) const {
  const LoadColumn& column = columns_[index];
  if (!column_variables_[index]) {
    Column defaults(column.type);
    column.AddDefaults(batch.selected.size(), defaults);
    return defaults;
  }
  Column values = *std::move(batch.variables[*column_variables_[index]]);
  if (column.takes_null || values.validity() == nullptr) return values;
  for (size_t row = 0; row < values.size(); ++row) {
    if (values.IsNull(row)) {
      throw BadRowError(ErrorCode::kBadValue, "the column is NOT NULL, but its value is NULL",
                        {.row = batch.selected[row], .column = column.name});
    }
  }
  return values;
}

}  // namespace thetis
