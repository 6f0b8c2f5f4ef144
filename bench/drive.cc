// Sends one-row statements to Thetis or PostgreSQL from many connections, each waiting for its
// reply, and prints how many were answered and in how many seconds. Any wrong reply fails the run.

#include <libpq-fe.h>
#include <mariadb/mysql.h>

#include <CLI/CLI.hpp>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <future>
#include <iostream>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

struct Options {
  std::string client;
  std::string host;
  unsigned port = 0;
  std::string statement;
  unsigned connections = 0;
  double seconds = 0;
  uint64_t first_key = 0;
  uint64_t lookup_keys = 0;
};

// How many rows a statement returned or wrote, and the first value that it returned.
struct Reply {
  uint64_t rows = 0;
  std::string first_value;
};

// One connection, which runs the statement for a key.
using Client = std::function<Reply(const std::string& key)>;

std::string Fill(std::string statement, const std::string& key) {
  constexpr std::string_view kMark = "$1";
  return statement.replace(statement.find(kMark), kMark.size(), key);
}

Client ConnectMySql(const Options& options) {
  const std::shared_ptr<MYSQL> connection(mysql_init(nullptr), mysql_close);
  // Otherwise the connector insists on TLS.
  const my_bool verify = 0;
  mysql_options(connection.get(), MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verify);
  if (mysql_real_connect(connection.get(), options.host.c_str(), "root", "", "bench", options.port,
                         nullptr, 0) == nullptr) {
    throw std::runtime_error(mysql_error(connection.get()));
  }
  return [connection, &options](const std::string& key) {
    MYSQL* const mysql = connection.get();
    const std::string sql = Fill(options.statement, key);
    if (mysql_real_query(mysql, sql.data(), sql.size()) != 0) {
      throw std::runtime_error(mysql_error(mysql));
    }
    const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> result(mysql_store_result(mysql),
                                                                          mysql_free_result);
    char* const* const row = result ? mysql_fetch_row(result.get()) : nullptr;
    return Reply{mysql_affected_rows(mysql), row != nullptr ? row[0] : ""};
  };
}

Reply TakeReply(PGconn* connection, PGresult* owned) {
  const std::unique_ptr<PGresult, decltype(&PQclear)> result(owned, PQclear);
  const ExecStatusType status = PQresultStatus(owned);
  if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
    throw std::runtime_error(PQerrorMessage(connection));
  }
  const std::string rows = PQcmdTuples(owned);
  return {rows.empty() ? 0 : std::stoull(rows),
          PQntuples(owned) > 0 ? PQgetvalue(owned, 0, 0) : ""};
}

Client ConnectPostgreSql(const Options& options) {
  const std::shared_ptr<PGconn> connection(
      PQsetdbLogin(options.host.c_str(), std::to_string(options.port).c_str(), nullptr, nullptr,
                   "postgres", "bench", nullptr),
      PQfinish);
  PGconn* const raw = connection.get();
  if (PQstatus(raw) != CONNECTION_OK) throw std::runtime_error(PQerrorMessage(raw));
  if (options.client == "postgresql") {
    return [connection, raw, &options](const std::string& key) {
      return TakeReply(raw, PQexec(raw, Fill(options.statement, key).c_str()));
    };
  }
  TakeReply(raw, PQprepare(raw, "statement", options.statement.c_str(), 1, nullptr));
  return [connection, raw](const std::string& key) {
    const char* const value = key.c_str();
    return TakeReply(raw, PQexecPrepared(raw, "statement", 1, &value, nullptr, nullptr, 0));
  };
}

void Drive(const Options& options) {
  std::vector<Client> clients;
  clients.reserve(options.connections);
  for (unsigned i = 0; i < options.connections; ++i) {
    clients.push_back(options.client == "mysql" ? ConnectMySql(options)
                                                : ConnectPostgreSql(options));
  }
  const bool looks_up = options.lookup_keys > 0;
  const Clock::time_point start = Clock::now();
  const auto end = start + std::chrono::duration<double>(options.seconds);
  std::atomic<uint64_t> sent = 0;
  const auto work = [&](size_t index) {
    std::mt19937_64 random(std::random_device{}());
    while (Clock::now() < end) {
      const uint64_t number = sent++;
      const std::string key =
          std::to_string(options.first_key + (looks_up ? random() % options.lookup_keys : number));
      const Reply reply = clients[index](key);
      if (reply.rows != 1 || (looks_up && reply.first_value != key)) {
        throw std::runtime_error("The reply for the key " + key + " is not its one row.");
      }
    }
  };
  std::vector<std::future<void>> workers;
  workers.reserve(clients.size());
  for (size_t i = 0; i < clients.size(); ++i) {
    workers.push_back(std::async(std::launch::async, work, i));
  }
  for (std::future<void>& worker : workers) worker.get();
  std::cout << sent << ' ' << std::chrono::duration<double>(Clock::now() - start).count() << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  Options options;
  CLI::App app;
  app.add_option("--client", options.client)
      ->required()
      ->check(CLI::IsMember({"mysql", "postgresql", "postgresql-prepared"}));
  app.add_option("--host", options.host, "An address, or the folder of a socket")->required();
  app.add_option("--port", options.port)->required();
  app.add_option("--statement", options.statement, "With $1 for the key")->required();
  app.add_option("--connections", options.connections)->required();
  app.add_option("--seconds", options.seconds)->required();
  app.add_option("--first-key", options.first_key, "Keys count up from this one");
  app.add_option("--lookup-keys", options.lookup_keys, "Look up this many keys at random instead");
  CLI11_PARSE(app, argc, argv);
  Drive(options);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
