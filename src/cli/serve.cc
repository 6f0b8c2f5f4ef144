#include "cli/serve.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string_view>

#include "base/error.h"
#include "cli/process.h"
#include "query/query_engine.h"
#include "server/authenticator.h"
#include "server/http/http_protocol.h"
#include "server/mysql/mysql_protocol.h"
#include "server/server.h"
#include "session/session.h"
#include "table/storage.h"

namespace thetis {
namespace {

constexpr const char* kPasswordVariable = "THETIS_ROOT_PASSWORD";

constexpr size_t kMinMemoryBytes = size_t{256} << 20;
constexpr size_t kDefaultMemoryPercent = 80;
// Shares of the limit. The rest is for connections, the catalog and the code.
constexpr size_t kQueryMemoryPercent = 50;
constexpr size_t kStorageMemoryPercent = 40;

// Stopping abruptly is safe, so work that cannot be cancelled is not awaited for long.
constexpr auto kStopTime = std::chrono::seconds(10);

constexpr size_t PercentOf(size_t bytes, size_t percent) { return bytes / 100 * percent; }

size_t ChooseMemoryLimit(const ServeOptions& options) {
  const size_t bytes =
      options.memory_limit_bytes.value_or(PercentOf(AvailableMemoryBytes(), kDefaultMemoryPercent));
  if (bytes < kMinMemoryBytes) {
    Fail(ErrorCode::kInvalidArgument,
         "A memory limit of {} bytes is too low. Give --memory-limit {}MB or more.", bytes,
         kMinMemoryBytes >> 20);
  }
  return bytes;
}

std::string ReadRootPassword(const ServeOptions& options) {
  const char* variable = std::getenv(kPasswordVariable);
  std::string password = variable == nullptr ? "" : variable;
  if (!options.root_password_file) return password;
  if (!password.empty()) {
    Fail(ErrorCode::kInvalidArgument, "Both {} and --root-password-file are set. Use only one.",
         kPasswordVariable);
  }
  std::ifstream file(*options.root_password_file);
  std::getline(file, password);
  if (password.ends_with('\r')) password.pop_back();
  if (password.empty()) {
    Fail(
        ErrorCode::kInvalidArgument,
        "Cannot read a password from {}. It must be readable, with the password as its first line.",
        options.root_password_file->string());
  }
  return password;
}

void Listen(Server& server, const std::string& address, uint16_t port, Protocol& protocol,
            std::string_view port_flag) {
  try {
    server.Listen(address, port, protocol);
  } catch (const Error& error) {
    Fail(error.code(), "{} Choose another with {}{}.", error.what(), port_flag,
         error.code() == ErrorCode::kConflict ? "" : " or --bind");
  }
}

// An address at which this machine reaches a server that is bound to `bind_address`.
std::string ReachableAddress(const std::string& bind_address) {
  if (bind_address == "0.0.0.0") return "127.0.0.1";
  return bind_address == "::" ? "::1" : bind_address;
}

void PrintHowToConnect(const ServeOptions& options, size_t memory_bytes, bool has_password) {
  const std::string host = ReachableAddress(options.bind_address);
  fmt::print(
      "Thetis {} is ready on {}: MySQL port {}, HTTP port {}.\n"
      "Its data is in {}, and its memory limit is {} MB.\n"
      "  SQL:   mysql -h {} -P {} -u root{}\n"
      "  Load:  curl -u root{} -H format:json -T FILE http://{}:{}/api/DB/TABLE/_stream_load\n",
      THETIS_VERSION, options.bind_address, options.mysql_port,
      fmt::join(options.http_ports, " and "), std::filesystem::absolute(options.data_dir).string(),
      memory_bytes >> 20, host, options.mysql_port, has_password ? " -p" : "",
      has_password ? "" : ":", host.contains(':') ? fmt::format("[{}]", host) : host,
      options.http_ports.front());
  std::fflush(stdout);
}

}  // namespace

void Serve(const ServeOptions& options) {
  PrepareProcess();
  spdlog::set_default_logger(spdlog::stderr_color_mt("thetis"));

  const size_t memory_bytes = ChooseMemoryLimit(options);
  const Authenticator authenticator(ReadRootPassword(options));
  if (!IsLoopbackAddress(options.bind_address) && !authenticator.has_password()) {
    Fail(ErrorCode::kInvalidArgument,
         "--bind {} lets other machines connect, so root needs a password. Set {} or give "
         "--root-password-file.",
         options.bind_address, kPasswordVariable);
  }

  Storage storage({.data_dir = options.data_dir,
                   .memory_limit_bytes = PercentOf(memory_bytes, kStorageMemoryPercent)});
  QueryEngine engine(storage, {.memory_limit_bytes = PercentOf(memory_bytes, kQueryMemoryPercent),
                               .spill_dir = options.data_dir / "spill"});
  storage.set_expression_compiler(engine.expression_compiler());
  SessionManager sessions(storage, engine);
  MysqlProtocol mysql(sessions, authenticator);
  HttpProtocol http(storage, engine, authenticator);

  // MySQL comes last, so that a client that can log in can also load.
  Server server;
  for (const uint16_t port : options.http_ports) {
    Listen(server, options.bind_address, port, http, "--http-port");
  }
  Listen(server, options.bind_address, options.mysql_port, mysql, "--mysql-port");
  PrintHowToConnect(options, memory_bytes, authenticator.has_password());

  WaitForStopSignal();
  spdlog::info("Stopping.");
  ExitAtTheLatestAfter(kStopTime);
}

}  // namespace thetis
