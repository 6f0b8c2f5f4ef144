#pragma once

#include <chrono>
#include <cstddef>
#include <list>
#include <string>
#include <unordered_map>

#include "catalog/snapshot.h"
#include "query/executor/scan_function.h"
#include "query/query_engine.h"
#include "sql/ast.h"

namespace thetis::query {

// What the lowering of one statement shares. It must outlive the plans made from it.
//
// A CTE, an alias or the operand of BETWEEN is lowered again at each use, so a short text can stand
// for a vast tree. The context counts what is made and fails with kLimitExceeded.
class Context {
 public:
  Context(Storage& storage, const Snapshot& snapshot, const SessionInfo& session)
      : storage_(storage), snapshot_(snapshot), session_(session) {}

  // Counts one node of the tree, and one level of depth while it lives.
  class Step {
   public:
    explicit Step(Context& context);
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;
    ~Step() { --context_.depth_; }

   private:
    Context& context_;
  };

  const SessionInfo& session() const { return session_; }
  // The one time that now() has throughout the statement.
  std::chrono::system_clock::time_point start_time() const {
    has_read_clock_ = true;
    return start_time_;
  }
  bool has_read_clock() const { return has_read_clock_; }

  // Whether tables offer their rows' ids, for UPDATE and DELETE.
  bool changes_rows() const { return changes_rows_; }
  void ChangeRows() { changes_rows_ = true; }
  // Whether * has the hidden columns, and tables their tombstones.
  bool shows_hidden_columns() const;

  // Whether expressions carry their text, for EXPLAIN.
  bool labels_expressions() const { return labels_expressions_; }
  void LabelExpressions() { labels_expressions_ = true; }

  // Counts one more copy of an operator or a call.
  void CountUse(const ast::Expr& expr);
  // Counts a table or a SELECT that the query names.
  void CountRelation();
  // A relation's name in the executor, unique in the statement.
  std::string NewAlias() { return "t" + std::to_string(aliases_++); }

  const std::list<ScanSource>& sources() const { return sources_; }
  ScanSource& OpenTable(const ast::TableName& name);

 private:
  Storage& storage_;
  const Snapshot& snapshot_;
  const SessionInfo& session_;
  std::chrono::system_clock::time_point start_time_ = std::chrono::system_clock::now();
  mutable bool has_read_clock_ = false;
  bool changes_rows_ = false;
  bool labels_expressions_ = false;
  std::list<ScanSource> sources_;
  std::unordered_map<const ast::Expr*, size_t> uses_;
  size_t aliases_ = 0;
  size_t relations_ = 0;
  size_t steps_ = 0;
  size_t depth_ = 0;
};

}  // namespace thetis::query
