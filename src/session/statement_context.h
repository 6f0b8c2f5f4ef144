#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/error.h"
#include "catalog/snapshot.h"

namespace thetis {

class Catalog;
class PartitionScheduler;
class QueryRunner;
class SchemaChanges;
class SessionTransaction;
class Storage;
class Variables;

namespace ast {
struct TableName;
}

struct StatementResult {
  // Whether the statement gave a result set, even an empty one, to the sink.
  bool has_rows = false;
  uint64_t affected_rows = 0;
  uint64_t last_insert_id = 0;
  std::string info;
  uint16_t warning_count = 0;
};

// What a statement may use of its session. The session runs one by calling whichever is declared:
//   void Answer(const ast::X&, StatementContext&, ResultSink&);
//   void Apply(const ast::X&, StatementContext&);  // Or returning a StatementResult.
struct StatementContext {
  // Fails with kNoDatabaseSelected.
  std::string OrCurrent(const std::string& named_database) const;
  // As last committed.
  TablePtr GetTable(const ast::TableName& table) const;
  void ThrowIfCancelled() const;

  Storage& storage;
  Catalog& catalog;
  SchemaChanges& schema_changes;
  const PartitionScheduler& partition_scheduler;
  QueryRunner& runner;
  SessionTransaction& transaction;
  const Variables& variables;
  std::string& current_database;
  std::vector<std::string>& warnings;
};

// Makes a change to the catalog. With `tolerant`, as under IF EXISTS, it may fail with `code`.
// Looking first would race with other sessions.
void Tolerate(bool tolerant, ErrorCode code, const auto& change) {
  try {
    change();
  } catch (const Error& error) {
    if (!tolerant || error.code() != code) throw;
  }
}

}  // namespace thetis
