#include "server/mysql/mysql_protocol.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <exception>
#include <new>
#include <optional>
#include <string>
#include <utility>

#include "base/error.h"
#include "server/mysql/errors.h"
#include "server/mysql/handshake.h"
#include "server/mysql/packet_channel.h"
#include "server/mysql/replies.h"
#include "session/session.h"
#include "sql/parser.h"

namespace thetis {
namespace {

constexpr auto kDrainTime = std::chrono::seconds(1);

enum class Command : uint8_t {
  kQuit = 0x01,
  kInitDb = 0x02,
  kQuery = 0x03,
  kFieldList = 0x04,
  kStatistics = 0x09,
  kPing = 0x0E,
  kPrepare = 0x16,
  kResetConnection = 0x1F,
};

}  // namespace

class MysqlProtocol::MysqlConnection final : public Connection {
 public:
  // The greeting carries the session's id, so the session is made before the client logs in.
  MysqlConnection(MysqlProtocol& protocol, Socket& socket)
      : protocol_(protocol),
        socket_(socket),
        channel_(socket),
        session_(protocol.sessions_, std::string(kRootUser), socket.peer_address(),
                 [&socket] { socket.Disconnect(); }),
        handshake_(std::in_place, channel_, session_.id(), status()) {
    ++protocol_.connection_count_;
  }
  ~MysqlConnection() override { --protocol_.connection_count_; }

  bool ServeRequest() override {
    try {
      const bool open = handshake_ ? LogIn() : ServeCommand();
      channel_.EndExchange();
      return open;
    } catch (const mysql::ProtocolError& error) {
      mysql::SendError(channel_, error.number(), error.what());
      channel_.Flush();
      socket_.Drain(After(kDrainTime));
      return false;
    }
  }

  bool has_buffered_input() const override { return channel_.has_buffered_input(); }
  Deadline idle_deadline() const override {
    return handshake_ ? handshake_->deadline() : After(kWaitTimeout);
  }
  void Cancel() override { session_.Cancel(); }

 private:
  uint16_t status() const {
    return (session_.autocommit() ? mysql::kStatusAutocommit : 0) |
           (session_.in_transaction() ? mysql::kStatusInTransaction : 0);
  }
  mysql::Framing framing() const {
    return (capabilities_ & mysql::kClientDeprecateEof) != 0 ? mysql::Framing::kOkPackets
                                                             : mysql::Framing::kEofPackets;
  }

  // Runs `work` and returns whether it succeeded. If not, the client is sent the error, unless the
  // fault is in the connection itself.
  template <typename Work>
  bool Attempt(const Work& work) {
    try {
      work();
      return true;
    } catch (const SocketError&) {
      throw;
    } catch (const mysql::ProtocolError&) {
      throw;
    } catch (const Error& error) {
      Report(error.code(), error.what());
    } catch (const std::bad_alloc&) {
      Report(ErrorCode::kOutOfMemory, "The server ran out of memory for this statement.");
    } catch (const std::exception& error) {
      Report(ErrorCode::kInternal, fmt::format("Internal error: {}", error.what()));
    }
    return false;
  }

  void Report(ErrorCode code, std::string_view message) {
    if (code == ErrorCode::kInternal || code == ErrorCode::kIo || code == ErrorCode::kCorruption) {
      spdlog::error("Connection {}: {}", session_.id(), message);
    }
    mysql::SendError(channel_, mysql::NumberOf(code), message);
  }

  bool LogIn() {
    return Attempt([this] {
      const mysql::Login login =
          handshake_->Authenticate(protocol_.authenticator_, socket_.peer_address());
      if (!login.database.empty()) session_.UseDatabase(login.database);
      capabilities_ = login.capabilities;
      handshake_.reset();
      mysql::SendOk(channel_, status());
    });
  }

  bool ServeCommand() {
    mysql::PayloadReader payload(channel_.ReadCommand(kMaxStatementBytes));
    const auto command = static_cast<Command>(payload.Integer(1));
    if (command == Command::kQuit) return false;
    Attempt([&] { Dispatch(command, payload); });
    return true;
  }

  void Dispatch(Command command, mysql::PayloadReader& payload) {
    switch (command) {
      case Command::kQuery:
        RunScript(payload.rest());
        break;
      case Command::kInitDb:
        session_.UseDatabase(payload.rest());
        mysql::SendOk(channel_, status());
        break;
      case Command::kFieldList:
        ListFields(payload);
        break;
      case Command::kStatistics:
        SendStatistics();
        break;
      case Command::kPing:
        mysql::SendOk(channel_, status());
        break;
      case Command::kResetConnection:
        session_.Reset();
        mysql::SendOk(channel_, status());
        break;
      case Command::kPrepare:
        mysql::SendError(channel_, mysql::kCannotPrepare,
                         "Server-side prepared statements are not supported. Have the driver "
                         "prepare them on the client.");
        break;
      default:
        mysql::SendError(channel_, mysql::kUnknownCommand,
                         fmt::format("The MySQL command {:#04x} is not supported.",
                                     std::to_underlying(command)));
    }
  }

  // The first statement to fail ends the script.
  void RunScript(std::string_view script) {
    const bool split = (capabilities_ & mysql::kClientMultiStatements) != 0 && script.contains(';');
    do {
      const std::string_view statement = split ? TakeStatement(script) : std::exchange(script, {});
      RunStatement(statement, script.empty() ? 0 : mysql::kStatusMoreResults);
    } while (!script.empty());
  }

  void RunStatement(std::string_view statement, uint16_t more_results) {
    ++protocol_.statement_count_;
    mysql::TextResultSink sink(channel_, framing(), status() | more_results);
    const StatementResult result = session_.Execute(statement, sink);
    if (result.has_rows) {
      mysql::SendEnd(channel_, framing(), status() | more_results, result.warning_count);
    } else {
      mysql::SendOk(channel_, status() | more_results, result);
    }
  }

  // The command-line clients complete column names from this.
  void ListFields(mysql::PayloadReader& payload) {
    const std::string_view table = payload.TerminatedString();
    if (const std::string_view pattern = payload.rest(); !pattern.empty() && pattern != "%") {
      Fail(ErrorCode::kUnsupported, "COM_FIELD_LIST with a pattern is not supported. Use DESC.");
    }
    mysql::FieldListSink sink(channel_, table);
    session_.Execute(
        fmt::format("SELECT * FROM `{}` LIMIT 0", absl::StrReplaceAll(table, {{"`", "``"}})), sink);
    mysql::SendEnd(channel_, framing(), status());
  }

  void SendStatistics() {
    const auto uptime = std::chrono::floor<std::chrono::seconds>(std::chrono::steady_clock::now() -
                                                                 protocol_.started_);
    const std::string text =
        fmt::format("Uptime: {}  Threads: {}  Questions: {}", uptime.count(),
                    protocol_.connection_count_.load(), protocol_.statement_count_.load());
    channel_.Send([&](mysql::PayloadWriter& payload) { payload.Raw(text); });
  }

  MysqlProtocol& protocol_;
  Socket& socket_;
  mysql::PacketChannel channel_;
  Session session_;
  // Present until the client has logged in.
  std::optional<mysql::Handshake> handshake_;
  uint32_t capabilities_ = 0;
};

std::unique_ptr<Connection> MysqlProtocol::Open(Socket& socket) {
  return std::make_unique<MysqlConnection>(*this, socket);
}

void MysqlProtocol::TurnAway(Socket& socket, std::string_view reason) {
  mysql::PacketChannel channel(socket);
  mysql::SendError(channel, mysql::kTooManyConnections, reason);
  channel.Flush();
}

}  // namespace thetis
