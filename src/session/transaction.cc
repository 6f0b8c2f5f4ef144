#include "session/transaction.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/format.h>

#include "query/lowering/syntax.h"
#include "query/query_engine.h"
#include "table/storage.h"
#include "table/write_set.h"

namespace thetis {

SessionTransaction::SessionTransaction(Storage& storage) : storage_(storage) {}

SessionTransaction::~SessionTransaction() = default;

SnapshotPtr SessionTransaction::Read() {
  if (!is_open()) return storage_.catalog().snapshot();
  try {
    return writes_->Read();
  } catch (const Error& error) {
    Fail(error.code(), "An earlier write of this transaction has failed, so run ROLLBACK. {}",
         error.what());
  }
}

SnapshotPtr SessionTransaction::ReadFor(const ast::Query& query) {
  return is_open() && query::MayReadTables(query) ? Read() : snapshot();
}

SnapshotPtr SessionTransaction::snapshot() const {
  return is_open() ? writes_->snapshot() : storage_.catalog().snapshot();
}

const Transaction& SessionTransaction::Enlist(const std::string& database) {
  if (!transaction_) transaction_ = storage_.catalog().Begin(database, "");
  return *transaction_;
}

StatementResult SessionTransaction::Begin(const ast::Begin& begin, StatementContext& context) {
  if (is_open()) {
    Fail(ErrorCode::kInvalidArgument,
         "A transaction is already open. End it with COMMIT or ROLLBACK first.");
  }
  if (begin.label) transaction_ = context.catalog.Begin(context.OrCurrent(""), *begin.label);
  writes_ = std::make_unique<WriteSet>(storage_);
  has_surprise_commit_ = false;
  return Report("PREPARE");
}

StatementResult SessionTransaction::Commit(StatementContext& context) {
  const absl::Cleanup end = [this] { Reset(); };
  if (transaction_) writes_->Commit(*transaction_, [&] { return context.runner.cancelled(); });
  return Report("VISIBLE");
}

StatementResult SessionTransaction::Rollback(StatementContext& context) {
  const absl::Cleanup end = [this] { Reset(); };
  if (has_surprise_commit_) {
    context.warnings.emplace_back(
        "ROLLBACK undid nothing: without BEGIN, each write is committed when it returns, even with "
        "autocommit off.");
  }
  return Report("ABORTED");
}

void SessionTransaction::Reset() {
  writes_.reset();
  transaction_.reset();
  has_surprise_commit_ = false;
}

StatementResult SessionTransaction::Report(std::string_view status) const {
  return {.info = transaction_ ? DescribeTransaction(*transaction_, status) : ""};
}

std::string DescribeTransaction(const Transaction& transaction, std::string_view status) {
  return fmt::format("{{'label':'{}', 'status':'{}', 'txnId':'{}'}}", transaction.label(), status,
                     transaction.id());
}

}  // namespace thetis
