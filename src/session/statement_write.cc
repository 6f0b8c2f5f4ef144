#include "session/statement_write.h"

#include <utility>

#include "query/query_engine.h"
#include "session/transaction.h"
#include "session/variables.h"

namespace thetis {

StatementWrite::StatementWrite(StatementContext& context, std::string database,
                               const std::optional<std::string>& label)
    : context_(context), database_(std::move(database)) {
  if (!context.transaction.is_open()) {
    own_transaction_ = context.catalog.Begin(database_, label.value_or(""));
  } else if (label) {
    Fail(ErrorCode::kInvalidArgument,
         "A write inside a transaction has no label of its own. Write BEGIN WITH LABEL instead.");
  }
}

void StatementWrite::Lock(const ast::TableName& table) {
  // The name may pass to another table during the wait.
  for (std::optional<uint64_t> locked;;) {
    const uint64_t named = context_.GetTable(table)->id;
    if (named == locked) break;
    lock_.emplace(context_.storage, locked.emplace(named), IsCancelled());
  }
  own_writes_.emplace(context_.storage);
}

void StatementWrite::CreateTable(TablePtr table) {
  own_writes_.emplace(context_.storage).AddTable(database_, std::move(table));
}

void StatementWrite::Open(TablePtr table, WriteOptions options) {
  writer_.emplace(context_.storage, std::move(table), std::move(options));
}

StatementResult StatementWrite::Finish() {
  StatementResult result{.affected_rows = writer_->Finish()};
  result.last_insert_id = writer_->first_generated_id().value_or(0);
  context_.ThrowIfCancelled();
  SessionTransaction& open = context_.transaction;
  if (!own_transaction_) {
    result.info = DescribeTransaction(open.Enlist(database_), "PREPARE");
    open.writes().TryAndAdd(writer_->Release());
    return result;
  }
  if (own_writes_) {
    own_writes_->Add(writer_->Release());
    own_writes_->Commit(*own_transaction_, IsCancelled());
  } else {
    writer_->Commit(*own_transaction_, IsCancelled());
  }
  open.set_has_surprise_commit(!context_.variables.autocommit());
  result.info = DescribeTransaction(*own_transaction_, "VISIBLE");
  return result;
}

std::function<bool()> StatementWrite::IsCancelled() const {
  return [this] { return context_.runner.cancelled(); };
}

}  // namespace thetis
