#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>

#include "base/directory_lock.h"
#include "base/file_store.h"
#include "base/memory_budget.h"
#include "base/task_pool.h"
#include "catalog/catalog.h"

namespace thetis {

class AutoIncrement;
class Compactor;
class ExpressionCompiler;
class LookupCache;
class PendingPartitions;
class SegmentCache;
class TableGates;
class WriterRegistry;

struct StorageOptions {
  std::filesystem::path data_dir;
  // For the buffers of writes and compactions, and for cached metadata.
  size_t memory_limit_bytes = size_t{1} << 30;
};

// The storage engine over one data directory. Thread-safe. Writers and scans must not outlive it.
class Storage {
 public:
  // Creates or recovers the directory. Fails if another process is using it.
  explicit Storage(const StorageOptions& options);
  ~Storage();

  Catalog& catalog() { return catalog_; }

  // Merges the segments of each of a table's tablets, and returns when that is committed. `stop` is
  // asked often whether to give up, with kCancelled.
  void Compact(uint64_t table_id, const std::function<bool()>& stop = {});

  // Before any table with a generated column is made or written. It must outlive the writers.
  void set_expression_compiler(ExpressionCompiler& compiler) { expression_compiler_ = &compiler; }

  // For writers, scans and compaction.
  const std::shared_ptr<FileStore>& files() const { return files_; }
  SegmentCache& segments() { return *segments_; }
  LookupCache& lookups() { return *lookups_; }
  TaskPool& pool() { return pool_; }
  MemoryBudget& write_budget() { return write_budget_; }
  WriterRegistry& writers() { return *writers_; }
  TableGates& gates() { return *gates_; }
  PendingPartitions& pending_partitions() { return *pending_partitions_; }
  AutoIncrement& auto_increment() { return *auto_increment_; }
  ExpressionCompiler& expression_compiler() { return *expression_compiler_; }
  Compactor& compactor() { return *compactor_; }
  // The weight at which a stripe ends, which is lower when memory is short.
  size_t stripe_weight_bytes() const { return stripe_weight_bytes_; }

 private:
  DirectoryLock lock_;
  std::shared_ptr<FileStore> files_;
  Catalog catalog_;
  std::unique_ptr<SegmentCache> segments_;
  std::unique_ptr<LookupCache> lookups_;
  TaskPool pool_;
  MemoryBudget write_budget_;
  std::unique_ptr<WriterRegistry> writers_;
  std::unique_ptr<TableGates> gates_;
  std::unique_ptr<PendingPartitions> pending_partitions_;
  std::unique_ptr<AutoIncrement> auto_increment_;
  ExpressionCompiler* expression_compiler_ = nullptr;
  size_t stripe_weight_bytes_;
  std::unique_ptr<Compactor> compactor_;
};

}  // namespace thetis
