#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "query/result_sink.h"
#include "session/server_info.h"
#include "session/session_manager.h"
#include "session/statement_context.h"

namespace thetis {

// One client's state and statements. For one thread at a time, except for Cancel.
class Session {
 public:
  // KILL CONNECTION calls `disconnect` from any thread, and never after ~Session has returned. It
  // must make the connection end without waiting for that.
  Session(SessionManager& manager, std::string user, std::string host,
          std::function<void()> disconnect);
  ~Session();

  // What connection_id() returns and KILL takes.
  uint32_t id() const;
  // For the protocol's status flags: the value of @@autocommit, and whether BEGIN is in force.
  bool autocommit() const;
  bool in_transaction() const;

  // Fails with kUnknownDatabase.
  void UseDatabase(std::string_view name);
  // Rolls back, restores the variables' defaults and forgets the warnings.
  void Reset();

  // Runs one statement; sql/parser.h's TakeStatement splits a script. It may throw Error even after
  // some rows have reached `sink`.
  StatementResult Execute(std::string_view sql, ResultSink& sink);

  // Makes the statement in progress, if any, fail with kCancelled. Any thread may call this.
  void Cancel();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace thetis
