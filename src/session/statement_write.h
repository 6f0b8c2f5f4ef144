#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "session/statement_context.h"
#include "table/table_lock.h"
#include "table/table_writer.h"
#include "table/write_set.h"

namespace thetis {

// Takes the rows of one statement to one table, and commits them or adds them to the session's open
// transaction. Destroying it before Finish leaves nothing behind.
class StatementWrite {
 public:
  StatementWrite(StatementContext& context, std::string database,
                 const std::optional<std::string>& label);

  // Outside a transaction and before Open, one of these two.
  // Keeps every other commit to the table waiting, so what is read of it from now on stays true.
  void Lock(const ast::TableName& table);
  // Makes the table, which is from Catalog::NewTable, in the same commit as its rows.
  void CreateTable(TablePtr table);

  void Open(TablePtr table, WriteOptions options);
  TableWriter& writer() { return *writer_; }
  // The result's affected rows are those that were added.
  StatementResult Finish();

 private:
  std::function<bool()> IsCancelled() const;

  StatementContext& context_;
  std::string database_;
  // Null in an open transaction.
  std::unique_ptr<Transaction> own_transaction_;
  std::optional<TableLock> lock_;
  std::optional<WriteSet> own_writes_;
  std::optional<TableWriter> writer_;
};

}  // namespace thetis
