#pragma once

#include <memory>
#include <string_view>

#include "server/protocol.h"

namespace thetis {

class Authenticator;
class QueryEngine;
class Storage;

// The HTTP API: Stream Load and the health check.
class HttpProtocol final : public Protocol {
 public:
  HttpProtocol(Storage& storage, QueryEngine& engine, const Authenticator& authenticator)
      : storage_(storage), engine_(engine), authenticator_(authenticator) {}

  std::unique_ptr<Connection> Open(Socket& socket) override;
  void TurnAway(Socket& socket, std::string_view reason) override;

 private:
  Storage& storage_;
  QueryEngine& engine_;
  const Authenticator& authenticator_;
};

}  // namespace thetis
