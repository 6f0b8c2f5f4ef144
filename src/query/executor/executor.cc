#include "query/executor/executor.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/task_pool.h"
#include "query/executor/errors.h"
#include "query/executor/kernel_function.h"
#include "query/executor/optimizer.h"
#include "query/executor/scan_function.h"
#include "query/executor/sketch_aggregates.h"
#include "query/executor/vectors.h"
#include "query/executor/wide_sum.h"
#include "query/sql_types.h"

namespace thetis::query {
namespace {

using Clock = std::chrono::steady_clock;
using duckdb::PendingExecutionResult;
using duckdb::Value;
using namespace std::chrono_literals;

// A query that runs longer than this is worth waking the workers for.
constexpr auto kSmallQueryTime = 1ms;
// While the workers hold all of a query's tasks, its own thread stays awake this long, then naps.
constexpr auto kSpinTime = 200us;
constexpr auto kNapTime = 250us;

duckdb::DuckDB OpenDatabase(size_t memory_limit_bytes, const std::filesystem::path& spill_dir) {
  // The most rows of ORDER BY ... LIMIT that are fetched by row id after they have been chosen.
  constexpr uint64_t kMaxLateRows = 4096;
  // Lowering bounds the depth of a query well below this.
  constexpr uint64_t kMaxDepth = 1 << 16;

  std::filesystem::remove_all(spill_dir);  // A crash may have left files.
  duckdb::DBConfig config;
  config.options.maximum_memory = memory_limit_bytes;
  config.options.temporary_directory = spill_dir.string();
  config.options.maximum_threads = CoreCount();
  // The first rewrites sums in ways that overflow differently. The others pay off only with the
  // statistics and shared scans of the executor's own tables.
  config.options.disabled_optimizers = {
      duckdb::OptimizerType::SUM_REWRITER,     duckdb::OptimizerType::COMMON_SUBPLAN,
      duckdb::OptimizerType::ROW_GROUP_PRUNER, duckdb::OptimizerType::COMPRESSED_MATERIALIZATION,
      duckdb::OptimizerType::WINDOW_SELF_JOIN, duckdb::OptimizerType::TOP_N_WINDOW_ELIMINATION};
  config.SetOptionByName("external_threads", Value::UBIGINT(CoreCount()));
  config.SetOptionByName("autoinstall_known_extensions", false);
  config.SetOptionByName("autoload_known_extensions", false);
  config.SetOptionByName("disable_database_invalidation", true);
  config.SetOptionByName("ieee_floating_point_ops", false);
  config.SetOptionByName("preserve_insertion_order", false);
  config.SetOptionByName("late_materialization_max_rows", Value::UBIGINT(kMaxLateRows));
  config.SetOptionByName("dynamic_or_filter_threshold", Value::UBIGINT(kMaxLateRows));
  config.SetOptionByName("max_expression_depth", Value::UBIGINT(kMaxDepth));

  duckdb::DuckDB database(nullptr, &config);
  // Only when it is turned off in a running instance does this leave the spill folder open.
  const auto closed = duckdb::Connection(database).Query("SET enable_external_access = false");
  if (closed->HasError()) FailAs(closed->GetErrorObject());
  duckdb::ExtensionLoader loader(*database.instance, "thetis");
  for (const Type& type : {kIpv4, kIpv6}) loader.RegisterType(type.ToString(), ToLogicalType(type));
  loader.RegisterFunction(KernelFunction());
  loader.RegisterFunction(ScanFunction());
  loader.RegisterFunction(WideSumFunction());
  loader.RegisterFunction(WideAvgFunction());
  for (const auto& aggregate : SketchAggregates()) loader.RegisterFunction(aggregate);
  return database;
}

}  // namespace

Executor::Executor(size_t memory_limit_bytes, const std::filesystem::path& spill_dir)
    : database_(OpenDatabase(memory_limit_bytes, spill_dir)),
      workers_(duckdb::TaskScheduler::GetScheduler(*database_.instance), CoreCount() - 1) {}

Connection::Connection(Executor& executor)
    : connection_(executor.database_), context_(*connection_.context) {
  WorkerLease::Install(context_, executor.workers_);
  context_.config.emit_profiler_output = false;
  context_.config.profiling_coverage = duckdb::ProfilingCoverage::ALL;
  context_.config.profiler_settings = {duckdb::MetricType::OPERATOR_TIMING,
                                       duckdb::MetricType::OPERATOR_CARDINALITY};
}

Plan Connection::Prepare(QueryNode query, std::span<const Type> types) {
  auto plan = duckdb::make_shared_ptr<duckdb::PreparedStatementData>(
      duckdb::StatementType::SELECT_STATEMENT);
  try {
    context_.RunFunctionInTransaction([&] {
      duckdb::Planner planner(context_);
      planner.CreatePlan(StatementNode(std::move(query)));
      if (!std::ranges::equal(planner.types, types, {}, {}, ToLogicalType)) {
        throw duckdb::InternalException("The plan's types are not those of the lowered query");
      }
      auto logical = Optimize(*planner.binder, std::move(planner.plan));
      plan->physical_plan = duckdb::PhysicalPlanGenerator(context_).Plan(std::move(logical));
      plan->types = std::move(planner.types);
    });
  } catch (const std::exception& failure) {
    FailAs(duckdb::ErrorData(failure));
  }
  // The executor asks for a statement to bind again, though nothing here makes it do so.
  plan->unbound_statement = duckdb::make_uniq<duckdb::SelectStatement>();
  return plan;
}

void Connection::Run(const Plan& plan, const ChunkConsumer& consume) {
  ResultChannel channel(consume);
  context_.config.get_result_collector = std::bind_front(&ResultChannel::MakeCollector, &channel);
  absl::Cleanup abandon = [this] {
    context_.Interrupt();
    context_.CancelTransaction();
  };
  Plan statement = plan;
  const auto query = context_.PendingQuery("", statement, duckdb::PendingQueryParameters());
  if (query->HasError()) FailAs(query->GetErrorObject());
  Drive(*query, channel);
  std::move(abandon).Cancel();
  query->Execute();
}

void Connection::Drive(duckdb::PendingQueryResult& query, ResultChannel& channel) {
  WorkerLease& lease = WorkerLease::Of(context_);
  const Clock::time_point start = Clock::now();
  Clock::time_point last_work = start;
  while (true) {
    if (cancelled_) FailAs(duckdb::ErrorData(duckdb::InterruptException()));
    const PendingExecutionResult step = query.ExecuteTask();
    channel.Drain();
    if (step == PendingExecutionResult::EXECUTION_FINISHED) return;
    if (step == PendingExecutionResult::EXECUTION_ERROR) FailAs(query.GetErrorObject());

    const Clock::time_point now = Clock::now();
    if (now - start > kSmallQueryTime) lease.Take();
    if (step == PendingExecutionResult::RESULT_NOT_READY) {
      last_work = now;
    } else if (now - last_work < kSpinTime) {
      std::this_thread::yield();
    } else {
      channel.WaitForRows(kNapTime);
    }
  }
}

const duckdb::QueryProfiler& Connection::Profile(const Plan& plan) {
  context_.config.enable_profiler = true;
  const absl::Cleanup stop_profiling = [this] { context_.config.enable_profiler = false; };
  Run(plan, [](duckdb::DataChunk&) {});
  return duckdb::QueryProfiler::Get(context_);
}

void Connection::Cancel() {
  cancelled_ = true;
  context_.Interrupt();
}

}  // namespace thetis::query
