#include "query/executor/kernel_function.h"

#include <array>
#include <bit>
#include <cstring>
#include <duckdb/parser/parsed_expression_iterator.hpp>
#include <vector>

#include "query/executor/errors.h"
#include "query/executor/vectors.h"

namespace thetis::query {
namespace {

constexpr const char* kFunctionName = "thetis_kernel";

// A call's first argument is a constant BLOB of words: the kernel's address, the result's type and
// the arguments' types. So equal calls are equal expressions, and a copied call binds again.
using Word = uint64_t;

Word Pack(const Type& type) {
  return Word{std::to_underlying(type.id)} | Word{type.precision} << 8U | Word{type.scale} << 16U |
         Word{type.length} << 32U;
}

Type Unpack(Word word) {
  return {.id = static_cast<TypeId>(static_cast<uint8_t>(word)),
          .precision = static_cast<uint8_t>(word >> 8U),
          .scale = static_cast<uint8_t>(word >> 16U),
          .length = static_cast<uint32_t>(word >> 32U)};
}

struct Signature final : duckdb::FunctionData {
  duckdb::unique_ptr<FunctionData> Copy() const override {
    auto copy = duckdb::make_uniq<Signature>();
    copy->words = words;
    return copy;
  }
  bool Equals(const FunctionData& other) const override {
    return words == other.Cast<Signature>().words;
  }

  const Kernel& kernel() const { return *std::bit_cast<const Kernel*>(words[0]); }
  Type result() const { return Unpack(words[1]); }
  std::span<const Word> arguments() const { return std::span(words).subspan(2); }

  std::vector<Word> words;
};

struct Workspace final : duckdb::FunctionLocalState {
  explicit Workspace(const Signature& signature)
      : kernel(signature.kernel()), result(signature.result()) {
    for (const Word type : signature.arguments()) arguments.emplace_back(Unpack(type));
  }

  const Kernel& kernel;
  std::vector<Column> arguments;
  Buffer<uint32_t> rows;
  Column result;
};

duckdb::unique_ptr<duckdb::FunctionData> Bind(
    duckdb::ClientContext& /*context*/, duckdb::ScalarFunction& function,
    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& arguments) {
  const std::string& bytes =
      duckdb::StringValue::Get(arguments[0]->Cast<duckdb::BoundConstantExpression>().value);
  auto signature = duckdb::make_uniq<Signature>();
  signature->words.resize(bytes.size() / sizeof(Word));
  std::memcpy(signature->words.data(), bytes.data(), bytes.size());
  function.SetReturnType(ToLogicalType(signature->result()));
  if (signature->kernel().is_volatile) function.SetVolatile();
  return signature;
}

duckdb::unique_ptr<duckdb::FunctionLocalState> MakeWorkspace(
    duckdb::ExpressionState& /*state*/, const duckdb::BoundFunctionExpression& /*call*/,
    duckdb::FunctionData* signature) {
  return duckdb::make_uniq<Workspace>(signature->Cast<Signature>());
}

void Execute(duckdb::DataChunk& input, duckdb::ExpressionState& state, duckdb::Vector& output) {
  auto& work = duckdb::ExecuteFunctionState::GetFunctionState(state)->Cast<Workspace>();
  const bool is_constant = !work.kernel.is_volatile && input.AllConstant();
  const size_t rows = is_constant ? 1 : input.size();
  work.result.Clear();
  work.result.Resize(rows);
  for (size_t i = 0; i < work.arguments.size(); ++i) {
    Column& argument = work.arguments[i];
    ReadVector(input.data[kFirstKernelArgument + i], rows, argument);
    for (size_t row = 0; argument.validity() != nullptr && row < rows; ++row) {
      if (argument.IsNull(row)) work.result.SetNull(row);
    }
  }
  work.rows.clear();
  for (uint32_t row = 0; row < rows; ++row) {
    if (!work.result.IsNull(row)) work.rows.push_back(row);
  }
  CarryErrors([&] {
    work.kernel.run({.arguments = work.arguments,
                     .rows = work.rows,
                     .result = work.result,
                     .cancelled = state.GetContext().interrupted});
  });
  output.SetVectorType(duckdb::VectorType::FLAT_VECTOR);
  MoveColumn(work.result, output);
  if (is_constant) output.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
}

}  // namespace

duckdb::ScalarFunction KernelFunction() {
  duckdb::ScalarFunction function(kFunctionName, {duckdb::LogicalType::BLOB},
                                  duckdb::LogicalType::ANY, Execute, Bind);
  function.varargs = duckdb::LogicalType::ANY;
  function.SetInitStateCallback(MakeWorkspace);
  // The default would make a call with a constant NULL an untyped NULL before it is bound.
  function.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  function.SetFallible();
  return function;
}

Node KernelNode(const Kernel& kernel, Nodes arguments, std::span<const Type> types,
                const Type& result) {
  std::vector<Word> words{std::bit_cast<Word>(&kernel), Pack(result)};
  for (const Type& type : types) words.push_back(Pack(type));
  arguments.insert(arguments.begin(),
                   ConstantNode(duckdb::Value::BLOB(duckdb::const_data_ptr_cast(words.data()),
                                                    words.size() * sizeof(Word))));
  return FunctionNode(kFunctionName, std::move(arguments));
}

void ReplaceKernel(duckdb::ParsedExpression& root, const Kernel& from, const Kernel& to) {
  duckdb::ParsedExpressionIterator::EnumerateChildren(
      root, [&](duckdb::ParsedExpression& part) { ReplaceKernel(part, from, to); });
  if (root.GetExpressionClass() != duckdb::ExpressionClass::FUNCTION) return;
  auto& call = root.Cast<duckdb::FunctionExpression>();
  if (call.function_name != kFunctionName) return;
  duckdb::Value& signature = call.children.front()->Cast<duckdb::ConstantExpression>().value;
  const auto address_of = [](const Kernel& kernel) {
    const auto bytes = std::bit_cast<std::array<char, sizeof(Word)>>(&kernel);
    return std::string(bytes.begin(), bytes.end());
  };
  const std::string& bytes = duckdb::StringValue::Get(signature);
  if (!bytes.starts_with(address_of(from))) return;
  signature = duckdb::Value::BLOB_RAW(address_of(to) + bytes.substr(sizeof(Word)));
}

const Kernel* KernelOf(const duckdb::BoundFunctionExpression& call) {
  if (call.function.name != kFunctionName) return nullptr;
  return &call.bind_info->Cast<Signature>().kernel();
}

}  // namespace thetis::query
