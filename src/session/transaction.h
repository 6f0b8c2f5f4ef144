#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "catalog/snapshot.h"
#include "session/statement_context.h"
#include "sql/write_statement.h"

namespace thetis {

class Transaction;
class WriteSet;

// The writes that a session has made since BEGIN. Destroying it rolls them back.
class SessionTransaction {
 public:
  explicit SessionTransaction(Storage& storage);
  ~SessionTransaction();

  bool is_open() const { return writes_ != nullptr; }

  // The tables as a query sees them: as last committed or, once open, as they were at the first
  // Read, with the writes so far.
  SnapshotPtr Read();
  // As Read, unless the query reads no table, as those that drivers send do not.
  SnapshotPtr ReadFor(const ast::Query& query);
  // For finding the table of a write that reads nothing, which then cannot conflict.
  SnapshotPtr snapshot() const;

  // These two are for an open one. Its label belongs to the first database that Enlist is given.
  const Transaction& Enlist(const std::string& database);
  WriteSet& writes() { return *writes_; }

  // Whether a write has committed by itself for a client that, with autocommit off, may believe
  // that it can roll that back.
  void set_has_surprise_commit(bool has) { has_surprise_commit_ = has; }

  StatementResult Begin(const ast::Begin& begin, StatementContext& context);
  StatementResult Commit(StatementContext& context);
  StatementResult Rollback(StatementContext& context);
  void Reset();

 private:
  StatementResult Report(std::string_view status) const;

  Storage& storage_;
  // Null until something needs the label.
  std::unique_ptr<Transaction> transaction_;
  std::unique_ptr<WriteSet> writes_;
  bool has_surprise_commit_ = false;
};

// The info text of a write's reply.
std::string DescribeTransaction(const Transaction& transaction, std::string_view status);

inline StatementResult Apply(const ast::Begin& begin, StatementContext& context) {
  return context.transaction.Begin(begin, context);
}
inline StatementResult Apply(const ast::Commit& /*commit*/, StatementContext& context) {
  return context.transaction.Commit(context);
}
inline StatementResult Apply(const ast::Rollback& /*rollback*/, StatementContext& context) {
  return context.transaction.Rollback(context);
}

}  // namespace thetis
