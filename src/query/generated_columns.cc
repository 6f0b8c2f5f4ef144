#include "query/generated_columns.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "query/executor/row_function.h"
#include "query/lowering/coercion.h"
#include "query/lowering/expression.h"
#include "query/lowering/syntax.h"
#include "query/no_session.h"
#include "sql/query_parser.h"

namespace thetis::query {
namespace {

using Input = GeneratedColumn::Input;

const NoSession kNoSession("earlier columns");

// Lowers one generated column's expression, and notes what that reads.
class InputLowering {
 public:
  InputLowering(const TableSchema& schema, size_t index) : schema_(schema), index_(index) {}

  Term Lower(Storage& storage) {
    TokenStream tokens(schema_.columns[index_].generated_sql);
    const ast::ExprPtr syntax = QueryParser(tokens).ParseExpr();
    if (HasSubquery(*syntax)) kNoSession.FailDependingOn("a subquery");

    std::vector<ScopeColumn> columns;
    columns.reserve(schema_.columns.size());
    for (size_t i = 0; i < schema_.columns.size(); ++i) {
      columns.push_back({.name = schema_.columns[i].name, .read = [this, i] { return Read(i); }});
    }
    const Snapshot no_tables;
    Context context(storage, no_tables, kNoSession);
    const Scope scope{.surroundings = {context}, .columns = columns};
    Term value = ExpressionLowering(scope, {.name = "a generated column"}).Lower(*syntax);
    if (context.has_read_clock()) kNoSession.FailDependingOn("the time");
    return value;
  }

  // All that the expression may read. A document is here even if only its paths are used.
  const std::vector<Input>& inputs() const { return inputs_; }

 private:
  Term Read(size_t column) {
    if (column >= index_) {
      kNoSession.FailDependingOn(column == index_ ? "itself"
                                                  : "`" + schema_.columns[column].name + "`");
    }
    Term term = Request({.column = column});
    if (!term.type.is_variant()) return term;
    term.source = std::make_shared<DocumentSource>([this, column](const Reading& reading) {
      Term document = Request({.column = column, .path = EncodePath(reading.path)});
      return reading.presence_only ? PresenceNode(std::move(document))
                                   : ReadPath(std::move(document), reading.path, reading.type).node;
    });
    return term;
  }

  Term Request(const Input& input) {
    const auto position = static_cast<size_t>(std::ranges::find(inputs_, input) - inputs_.begin());
    if (position == inputs_.size()) inputs_.push_back(input);
    return {RowFunction::InputNode(position), schema_.columns[input.column].type};
  }

  // True, or NULL where the document is.
  static Node PresenceNode(Term document) {
    Node is_present = OperatorNode(duckdb::ExpressionType::OPERATOR_IS_NOT_NULL,
                                   NodeList(std::move(document.node)));
    Term yes(ConstantNode(duckdb::Value::BOOLEAN(true)), kBoolean);
    return Choose(NodeList(std::move(is_present)), TermList(std::move(yes), NullTerm())).node;
  }

  const TableSchema& schema_;
  size_t index_;
  std::vector<Input> inputs_;
};

class CompiledColumn final : public GeneratedColumn {
 public:
  CompiledColumn(ColumnSchema target, size_t index, std::vector<Input> inputs, RowFunction function)
      : target_(std::move(target)),
        index_(index),
        inputs_(std::move(inputs)),
        function_(std::move(function)) {}

  size_t index() const override { return index_; }
  std::span<const Input> inputs() const override { return inputs_; }

  Column Compute(std::span<const Column> inputs, size_t row_count) const override {
    return function_.Compute(inputs, row_count, target_);
  }

 private:
  ColumnSchema target_;
  size_t index_;
  std::vector<Input> inputs_;
  RowFunction function_;
};

std::unique_ptr<const GeneratedColumn> CompileColumn(const TableSchema& schema, size_t index,
                                                     Storage& storage, Connection& connection) try {
  InputLowering lowering(schema, index);
  Term value = lowering.Lower(storage);
  std::vector<Type> types;
  for (const Input& input : lowering.inputs()) types.push_back(schema.columns[input.column].type);
  RowFunction function(connection.context(), std::move(value.node), types, value.type);
  if (!function.is_deterministic())
    kNoSession.FailDependingOn("a function that is not deterministic");
  std::vector<Input> inputs;
  for (const size_t used : function.used_inputs()) inputs.push_back(lowering.inputs()[used]);
  return std::make_unique<CompiledColumn>(schema.columns[index], index, std::move(inputs),
                                          std::move(function));
} catch (const Error& error) {
  Fail(error.code(), "Generated column `{}`: {}", schema.columns[index].name, error.what());
}

}  // namespace

std::shared_ptr<const GeneratedColumns> GeneratedColumnCompiler::Compile(
    const std::shared_ptr<const TableSchema>& schema) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = compiled_.find(schema); known != compiled_.end()) return known->second;
  auto columns = std::make_shared<GeneratedColumns>();
  for (size_t i = 0; i < schema->columns.size(); ++i) {
    if (schema->columns[i].generated_sql.empty()) continue;
    columns->push_back(CompileColumn(*schema, i, storage_, connection_));
  }
  std::erase_if(compiled_, [](const auto& entry) { return entry.first.expired(); });
  return compiled_[schema] = std::move(columns);
}

}  // namespace thetis::query
