#pragma once

#include <span>

#include "query/executor/nodes.h"
#include "query/kernels/kernel.h"

// The one function through which the executor calls every Kernel.
namespace thetis::query {

duckdb::ScalarFunction KernelFunction();

// `types` are those of the arguments.
Node KernelNode(const Kernel& kernel, Nodes arguments, std::span<const Type> types,
                const Type& result);

// Makes each call of `from` within `root` a call of `to`.
void ReplaceKernel(duckdb::ParsedExpression& root, const Kernel& from, const Kernel& to);

// The kernel that `call` runs, if any. Its own arguments start at kFirstKernelArgument.
const Kernel* KernelOf(const duckdb::BoundFunctionExpression& call);
inline constexpr size_t kFirstKernelArgument = 1;

}  // namespace thetis::query
