#include "server/http/http_protocol.h"

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <chrono>
#include <optional>
#include <string>
#include <utility>

#include "base/error.h"
#include "load/stream_load.h"
#include "server/authenticator.h"
#include "server/http/browser_guard.h"
#include "server/http/exchange.h"

namespace thetis {
namespace {

using http::ApiResponse;
using http::Request;
using http::Response;
using http::Status;

constexpr auto kIdleTime = std::chrono::minutes(5);

struct Credentials {
  std::string user;
  std::string password;
};

std::optional<Credentials> ParseBasicAuth(std::string_view header) {
  constexpr std::string_view kScheme = "Basic ";
  std::string decoded;
  if (!absl::StartsWithIgnoreCase(header, kScheme) ||
      !absl::Base64Unescape(header.substr(kScheme.size()), &decoded)) {
    return std::nullopt;
  }
  std::pair<std::string, std::string> parts = absl::StrSplit(decoded, absl::MaxSplits(':', 1));
  return Credentials{std::move(parts.first), std::move(parts.second)};
}

Response Unauthorized(std::string_view message) {
  return {Status::kUnauthorized, StreamLoadRefusal(message),
          "WWW-Authenticate: Basic realm=\"Thetis\", charset=\"UTF-8\"\r\n"};
}

class HttpConnection final : public Connection {
 public:
  HttpConnection(Socket& socket, Storage& storage, QueryEngine& engine,
                 const Authenticator& authenticator)
      : socket_(socket), storage_(storage), engine_(engine), authenticator_(authenticator) {}

  bool ServeRequest() override {
    http::Exchange exchange(socket_, pending_);
    Response response;
    try {
      response = Route(exchange.ReadHead(), exchange);
    } catch (const http::BadRequest& error) {
      response = ApiResponse(error.status(), error.what());
    }
    return exchange.Respond(response);
  }

  bool has_buffered_input() const override { return !pending_.empty(); }
  Deadline idle_deadline() const override { return After(kIdleTime); }

 private:
  Response Route(const Request& request, http::Exchange& exchange) {
    if (http::HasForeignOrigin(request)) {
      return ApiResponse(Status::kForbidden, "Requests from another site's pages are refused.");
    }
    if (!authenticator_.has_password() && http::HasForeignHost(request)) {
      return ApiResponse(Status::kForbidden,
                         "While root has no password, the Host header must be localhost or a "
                         "loopback address. Use one of those, or set a password.");
    }

    const auto& path = request.path;
    const bool api = !path.empty() && path[0] == "api";
    if (path.empty() || (api && path.size() == 2 && path[1] == "health")) return Health(request);
    if (api && path.size() == 4 && path[3] == "_stream_load") {
      return Load(path[1], path[2], request, exchange);
    }
    return ApiResponse(Status::kNotFound,
                       "No such path. Loads go to PUT /api/{database}/{table}/_stream_load.");
  }

  static Response Health(const Request& request) {
    if (request.method == "GET" || request.method == "HEAD") {
      return ApiResponse(Status::kOk, "success");
    }
    Response response = ApiResponse(Status::kMethodNotAllowed, "This path takes GET.");
    response.extra_headers = "Allow: GET, HEAD\r\n";
    return response;
  }

  Response Load(const std::string& database, const std::string& table, const Request& request,
                http::Exchange& exchange) {
    if (std::optional<Response> refusal = RefuseLoad(request)) return *std::move(refusal);

    StreamLoad load(storage_, engine_, database, table, request.headers);
    try {
      while (!load.failed() && !exchange.body_done()) {
        load.Received(exchange.ReadBody(load.BodyBuffer()));
      }
    } catch (const SocketError& error) {
      return {Status::kBadRequest,
              StreamLoadRefusal(
                  fmt::format("The body is incomplete: {}. No rows were loaded.", error.what()))};
    }
    return {Status::kOk, load.Finish()};
  }

  std::optional<Response> RefuseLoad(const Request& request) const {
    if (request.method != "PUT") {
      return Response{Status::kMethodNotAllowed,
                      StreamLoadRefusal("Stream Load takes PUT. With curl, send the file with -T."),
                      "Allow: PUT\r\n"};
    }
    const std::optional<Credentials> credentials = ParseBasicAuth(request.header("authorization"));
    if (!credentials) {
      return Unauthorized("Stream Load needs Basic authentication. With curl, add -u root:");
    }
    if (!authenticator_.AcceptsPassword(credentials->user, credentials->password)) {
      return Unauthorized(DescribeAccessDenied(credentials->user, socket_.peer_address()));
    }
    if (const std::string_view encoding = request.header("content-encoding");
        !encoding.empty() && !absl::EqualsIgnoreCase(encoding, "identity")) {
      return Response{Status::kOk, StreamLoadRefusal(fmt::format(
                                       "Content-Encoding '{}' is not supported. No rows were "
                                       "loaded. Send the body uncompressed.",
                                       Excerpt(encoding)))};
    }
    return std::nullopt;
  }

  Socket& socket_;
  Storage& storage_;
  QueryEngine& engine_;
  const Authenticator& authenticator_;
  std::string pending_;
};

}  // namespace

std::unique_ptr<Connection> HttpProtocol::Open(Socket& socket) {
  return std::make_unique<HttpConnection>(socket, storage_, engine_, authenticator_);
}

void HttpProtocol::TurnAway(Socket& socket, std::string_view reason) {
  http::RespondUnasked(socket, ApiResponse(Status::kUnavailable, reason));
}

}  // namespace thetis
