#include "query/executor/row_function.h"

#include <algorithm>
#include <utility>

#include "query/executor/errors.h"
#include "query/executor/vectors.h"
#include "query/row_converter.h"
#include "table/row_error.h"

namespace thetis::query {
namespace {

constexpr const char* kInputsAlias = "inputs";
constexpr const char* kInputLabel = "input";

// SELECT expression FROM (SELECT a NULL of each input's type)
QueryNode QueryOver(Node expression, std::span<const Type> inputs) {
  auto row = duckdb::make_uniq<duckdb::SelectNode>();
  row->from_table = duckdb::make_uniq<duckdb::EmptyTableRef>();
  for (const Type& type : inputs) {
    AddSelectItem(*row, CastNode(ConstantNode(duckdb::Value()), type), kInputLabel);
  }
  auto query = duckdb::make_uniq<duckdb::SelectNode>();
  AddSelectItem(*query, std::move(expression), "");
  query->from_table =
      inputs.empty() ? std::move(row->from_table) : SubqueryTable(std::move(row), kInputsAlias);
  return query;
}

}  // namespace

Node RowFunction::InputNode(size_t index) {
  return ColumnNode(kInputsAlias, ColumnName(kInputLabel, index));
}

RowFunction::RowFunction(duckdb::ClientContext& context, Node expression,
                         std::span<const Type> inputs, const Type& result)
    : context_(context), result_(result) {
  try {
    context.RunFunctionInTransaction([&] {
      duckdb::Planner planner(context);
      planner.CreatePlan(StatementNode(QueryOver(std::move(expression), inputs)));
      expression_ = std::move(planner.plan->expressions.front());
    });
    if (expression_->return_type != ToLogicalType(result)) {
      throw duckdb::InternalException("The expression's type is not that of the lowered one");
    }
    ResolveInputs(expression_);
  } catch (const std::exception& failure) {
    FailAs(duckdb::ErrorData(failure));
  }
}

void RowFunction::ResolveInputs(duckdb::unique_ptr<duckdb::Expression>& expression) {
  if (expression->GetExpressionClass() != duckdb::ExpressionClass::BOUND_COLUMN_REF) {
    duckdb::ExpressionIterator::EnumerateChildren(
        *expression, [this](duckdb::unique_ptr<duckdb::Expression>& part) { ResolveInputs(part); });
    return;
  }
  const size_t input = expression->Cast<duckdb::BoundColumnRefExpression>().binding.column_index;
  const auto position =
      static_cast<size_t>(std::ranges::find(used_inputs_, input) - used_inputs_.begin());
  if (position == used_inputs_.size()) used_inputs_.push_back(input);
  expression =
      duckdb::make_uniq<duckdb::BoundReferenceExpression>(expression->return_type, position);
}

Column RowFunction::Compute(std::span<const Column> inputs, size_t row_count,
                            const ColumnSchema& target) const {
  Column values(result_);
  for (size_t first = 0; first < row_count; first += STANDARD_VECTOR_SIZE) {
    const size_t count = std::min<size_t>(STANDARD_VECTOR_SIZE, row_count - first);
    RunOrRefuse(inputs, first, count, target, values);
  }
  const ColumnSchema* const only = &target;
  RowConverter({&only, 1}).Convert({&values, 1});
  return values;
}

void RowFunction::RunOrRefuse(std::span<const Column> inputs, size_t first_row, size_t row_count,
                              const ColumnSchema& target, Column& values) const try {
  Run(inputs, first_row, row_count, values);
} catch (const Error& error) {
  if (row_count == 1) {
    std::string_view cause = error.what();
    if (cause.ends_with('.')) cause.remove_suffix(1);
    throw RowError(error.code(), first_row + 1, target.name, std::string(cause));
  }
  // The executor does not say which row failed.
  for (size_t row = 0; row < row_count; ++row)
    RunOrRefuse(inputs, first_row + row, 1, target, values);
}

void RowFunction::Run(std::span<const Column> inputs, size_t first_row, size_t row_count,
                      Column& values) const {
  try {
    duckdb::DataChunk chunk;
    for (const Column& input : inputs) {
      duckdb::Vector whole(ToLogicalType(input.type()), nullptr);
      LendColumn(input, whole);
      chunk.data.emplace_back(whole, first_row, first_row + row_count);
    }
    chunk.SetCardinality(row_count);
    duckdb::ExpressionExecutor executor(context_, *expression_);
    duckdb::Vector output(expression_->return_type);
    executor.ExecuteExpression(chunk, output);

    Column borrowed(result_);
    ReadVector(output, row_count, borrowed);
    values.Append(borrowed);
  } catch (const std::exception& failure) {
    FailAs(duckdb::ErrorData(failure));
  }
}

}  // namespace thetis::query
