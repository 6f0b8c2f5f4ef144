#pragma once

#include <atomic>
#include <cstddef>
#include <filesystem>
#include <span>

#include "query/executor/nodes.h"
#include "query/executor/result_channel.h"
#include "query/executor/workers.h"

namespace thetis::query {

// An instance of DuckDB that holds no table and can reach no file but those it spills to.
class Executor {
 public:
  Executor(size_t memory_limit_bytes, const std::filesystem::path& spill_dir);

 private:
  friend class Connection;

  duckdb::DuckDB database_;
  Workers workers_;
};

using Plan = duckdb::shared_ptr<duckdb::PreparedStatementData>;

// Plans and runs one query at a time. Its methods throw Error, never the executor's exceptions.
class Connection {
 public:
  explicit Connection(Executor& executor);

  duckdb::ClientContext& context() { return context_; }

  // `types` are those that lowering found for the query's columns.
  Plan Prepare(QueryNode query, std::span<const Type> types);

  // Works on the calling thread, joined by the workers if the query turns out to be large.
  void Run(const Plan& plan, const ChunkConsumer& consume);
  // Runs `plan` for its rows and times, which are valid until the next query.
  const duckdb::QueryProfiler& Profile(const Plan& plan);

  // Makes queries fail from now until ClearCancel. Any thread may call this.
  void Cancel();
  void ClearCancel() { cancelled_ = false; }
  bool cancelled() const { return cancelled_; }

 private:
  void Drive(duckdb::PendingQueryResult& query, ResultChannel& channel);

  duckdb::Connection connection_;
  duckdb::ClientContext& context_;
  // The context has such a flag, but clears it at the start of each step.
  std::atomic<bool> cancelled_ = false;
};

}  // namespace thetis::query
