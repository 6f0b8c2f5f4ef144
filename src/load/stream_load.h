#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "load/load_headers.h"

namespace thetis {

class QueryEngine;
class Storage;

// One Stream Load request, apart from HTTP: docs/stream-load.md. For one thread at a time, which
// its calls may block. Destroying it unfinished stores nothing and frees its label.
//
//   StreamLoad load(storage, engine, database, table, headers);
//   while (!load.failed() && more_body) load.Received(ReadSome(load.BodyBuffer()));
//   Reply(load.Finish());
//
// No call throws on a failed load. The failure is in the reply, which is sent with HTTP status 200.
class StreamLoad {
 public:
  // Checks the table and the headers, and claims the label.
  StreamLoad(Storage& storage, QueryEngine& engine, const std::string& database,
             const std::string& table, const LoadHeaders& headers);
  ~StreamLoad();

  // Once true, Finish may be called without the rest of the body, which would be discarded.
  bool failed() const;

  // Where the next bytes of the body go. Never empty, and valid until the next call.
  std::span<char> BodyBuffer();
  // Takes the first `bytes` of BodyBuffer(). Blocks while decoding is behind.
  void Received(size_t bytes);

  // Ends the body, commits durably unless the load has failed, and returns the JSON reply.
  std::string Finish();

 private:
  class State;
  std::unique_ptr<State> state_;
};

// The reply to a request that is turned away before it becomes a load.
std::string StreamLoadRefusal(std::string_view message);

}  // namespace thetis
