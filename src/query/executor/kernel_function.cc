#include "query/executor/kernel_function.h"

#include <array>
#include <bit>
#include <duckdb/parser/parsed_expression_iterator.hpp>
#include <string>
#include <vector>

#include "base/unaligned.h"
#include "query/executor/errors.h"
#include "query/executor/vectors.h"
#include "types/nested_type.h"

namespace thetis::query {
namespace {

constexpr const char* kFunctionName = "thetis_kernel";

// A call's first argument is a constant BLOB: the kernel's address, the result's type and the
// arguments' types. So equal calls are equal expressions, and a copied call binds again.
using Word = uint64_t;

void PutWord(Word word, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&word), sizeof(word));
}

Word TakeWord(std::string_view& bytes) {
  const auto word = LoadFixed<Word>(bytes.data());
  bytes.remove_prefix(sizeof(word));
  return word;
}

void PutType(const Type& type, std::string& bytes) {
  PutWord(Word{std::to_underlying(type.id)} | Word{type.precision} << 8U | Word{type.scale} << 16U |
              Word{type.length} << 32U,
          bytes);
  if (!type.is_nested()) return;
  PutWord(type.fields->size(), bytes);
  for (const TypeField& field : *type.fields) {
    PutWord(field.name.size(), bytes);
    bytes += field.name;
    PutType(field.type, bytes);
  }
}

Type TakeType(std::string_view& bytes) {
  const Word word = TakeWord(bytes);
  Type type{.id = static_cast<TypeId>(static_cast<uint8_t>(word)),
            .precision = static_cast<uint8_t>(word >> 8U),
            .scale = static_cast<uint8_t>(word >> 16U),
            .length = static_cast<uint32_t>(word >> 32U)};
  if (!type.is_nested()) return type;
  std::vector<TypeField> fields(TakeWord(bytes));
  for (TypeField& field : fields) {
    const size_t name_size = TakeWord(bytes);
    field.name = bytes.substr(0, name_size);
    bytes.remove_prefix(name_size);
    field.type = TakeType(bytes);
  }
  return NestedType(type.id, std::move(fields));
}

struct Signature final : duckdb::FunctionData {
  explicit Signature(std::string packed) : bytes(std::move(packed)) {
    std::string_view rest = bytes;
    kernel = std::bit_cast<const Kernel*>(TakeWord(rest));
    result = TakeType(rest);
    while (!rest.empty()) arguments.push_back(TakeType(rest));
  }

  duckdb::unique_ptr<FunctionData> Copy() const override {
    return duckdb::make_uniq<Signature>(bytes);
  }
  bool Equals(const FunctionData& other) const override {
    return bytes == other.Cast<Signature>().bytes;
  }

  std::string bytes;
  const Kernel* kernel;
  Type result;
  std::vector<Type> arguments;
};

struct Workspace final : duckdb::FunctionLocalState {
  explicit Workspace(const Signature& signature)
      : kernel(*signature.kernel),
        arguments(signature.arguments.begin(), signature.arguments.end()),
        result(signature.result) {}

  const Kernel& kernel;
  std::vector<Column> arguments;
  Buffer<uint32_t> rows;
  Column result;
};

duckdb::unique_ptr<duckdb::FunctionData> Bind(
    duckdb::ClientContext& /*context*/, duckdb::ScalarFunction& function,
    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& arguments) {
  auto signature = duckdb::make_uniq<Signature>(
      duckdb::StringValue::Get(arguments[0]->Cast<duckdb::BoundConstantExpression>().value));
  function.SetReturnType(ToLogicalType(signature->result));
  if (signature->kernel->is_volatile) function.SetVolatile();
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
  std::string bytes;
  PutWord(std::bit_cast<Word>(&kernel), bytes);
  PutType(result, bytes);
  for (const Type& type : types) PutType(type, bytes);
  arguments.insert(arguments.begin(), ConstantNode(duckdb::Value::BLOB_RAW(bytes)));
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
  return call.bind_info->Cast<Signature>().kernel;
}

}  // namespace thetis::query
