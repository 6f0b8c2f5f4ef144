#include "server/server.h"

#include <absl/cleanup/cleanup.h>
#include <spdlog/spdlog.h>

#include <atomic>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <list>
#include <mutex>
#include <unordered_set>
#include <utility>

#include "base/error.h"
#include "base/task_pool.h"
#include "server/elastic_threads.h"

namespace thetis {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using namespace std::chrono_literals;

// How long a thread stays with its connection after a reply. A client that sends requests back to
// back then skips the event loop, and finds the thread's caches warm.
constexpr auto kLinger = 50ms;
// One thread at a time stays awake for the start of that, unless there are more active clients than
// cores. Waking a core takes a tenth as long as a small query.
constexpr auto kSpin = 200us;
// The pause after a failed accept, which would otherwise fail again at once.
constexpr auto kAcceptRetryDelay = 100ms;
// How often the server looks for clients that have left while their requests run.
constexpr auto kHangUpCheckInterval = 500ms;
// How long a stopping server lets its last replies take.
constexpr auto kLastReplyTime = 1s;
// How often a stopping server cancels again, to catch a statement that had not quite begun.
constexpr auto kCancelInterval = 20ms;

asio::ip::address ParseAddress(const std::string& text) {
  error_code error;
  auto address = asio::ip::make_address(text, error);
  if (error) {
    Fail(ErrorCode::kInvalidArgument,
         "'{}' is not an IP address such as 127.0.0.1, 0.0.0.0 or ::1.", Excerpt(text));
  }
  return address;
}

struct Listener {
  tcp::acceptor acceptor;
  asio::steady_timer retry_timer;
  Protocol* protocol;
};

// An accepted socket. Asio knows it only while it is idle: otherwise every packet of an upload
// would also wake the event loop.
struct Client {
  Client(asio::io_context& events, tcp::socket& accepted, std::string peer_address)
      : socket(accepted.release(), std::move(peer_address)), watcher(events), idle_timer(events) {}

  Socket socket;
  asio::posix::stream_descriptor watcher;
  asio::steady_timer idle_timer;
  std::atomic<bool> is_parked = false;
  // Set and cleared under the server's mutex, by the thread that serves the client.
  std::unique_ptr<Connection> connection;
};

using ClientPtr = std::shared_ptr<Client>;

}  // namespace

class Server::State {
 public:
  State() { WatchForHangUps(); }
  ~State() {
    CloseAll();
    events_.stop();
  }

  void Listen(const tcp::endpoint& endpoint, Protocol& protocol) {
    const std::scoped_lock lock(mutex_);
    AwaitClient(listeners_.emplace_back(tcp::acceptor(events_, endpoint),
                                        asio::steady_timer(events_), &protocol));
  }

 private:
  bool HandleEvent() {
    try {
      return events_.run_one() > 0;
    } catch (const std::exception& error) {
      spdlog::error("Cannot take a connection: {}", error.what());
      return true;
    }
  }

  // A request that sends nothing for a long time would not notice by itself. Looking now and then
  // costs the quick ones nothing.
  void WatchForHangUps() {
    hang_up_timer_.expires_after(kHangUpCheckInterval);
    hang_up_timer_.async_wait([this](error_code) {
      const std::scoped_lock lock(mutex_);
      if (stopping_) return;
      WatchForHangUps();
      for (const ClientPtr& client : clients_) {
        if (client->connection && !client->is_parked && client->socket.HasHungUp()) {
          client->connection->Cancel();
        }
      }
    });
  }

  // The caller holds `mutex_`.
  void AwaitClient(Listener& listener) {
    listener.acceptor.async_accept([this, &listener](error_code error, tcp::socket accepted) {
      std::unique_lock lock(mutex_);
      if (stopping_) return;
      if (error) {
        spdlog::warn("Cannot accept a connection: {}", error.message());
        AwaitClientLater(listener);
        return;
      }
      AwaitClient(listener);
      lock.unlock();
      Admit(accepted, *listener.protocol);
    });
  }

  // The caller holds `mutex_`.
  void AwaitClientLater(Listener& listener) {
    listener.retry_timer.expires_after(kAcceptRetryDelay);
    listener.retry_timer.async_wait([this, &listener](error_code) {
      const std::scoped_lock lock(mutex_);
      if (!stopping_) AwaitClient(listener);
    });
  }

  void Admit(tcp::socket& accepted, Protocol& protocol) {
    error_code error;
    const tcp::endpoint peer = accepted.remote_endpoint(error);
    if (error) return;  // The client has already left.
    accepted.set_option(tcp::no_delay(true));
    accepted.set_option(tcp::socket::keep_alive(true));
    const auto client = std::make_shared<Client>(events_, accepted, peer.address().to_string());

    Attend(client, [&] {
      std::unique_lock lock(mutex_);
      if (stopping_) return false;
      if (clients_.size() >= kMaxConnections) {
        lock.unlock();
        protocol.TurnAway(client->socket,
                          fmt::format("Too many connections: the limit is {}. Close idle ones.",
                                      kMaxConnections));
        return false;
      }
      clients_.insert(client);
      lock.unlock();
      auto connection = protocol.Open(client->socket);
      lock.lock();
      client->connection = std::move(connection);
      return true;
    });
  }

  // Whether another request comes soon.
  bool Linger(const Socket& socket) {
    if (attended_count_ <= core_count_ && !spinning_.test_and_set()) {
      const absl::Cleanup stop = [this] { spinning_.clear(); };
      for (const auto end = std::chrono::steady_clock::now() + kSpin;
           std::chrono::steady_clock::now() < end; std::this_thread::yield()) {
        if (socket.WaitReadable(Deadline())) return true;
      }
    }
    return socket.WaitReadable(After(kLinger));
  }

  // Gives the client this thread: runs `first_step`, and then requests for as long as they come.
  template <typename Step>
  void Attend(const ClientPtr& client, const Step& first_step) {
    const ElasticThreads::Busy busy(threads_);
    ++attended_count_;
    const absl::Cleanup leave = [this] { --attended_count_; };
    try {
      for (bool open = first_step(); open; open = client->connection->ServeRequest()) {
        if (!client->connection->has_buffered_input() && !Linger(client->socket)) {
          Park(client);
          return;
        }
      }
    } catch (const SocketError& error) {
      spdlog::debug("Connection from {} ended: {}", client->socket.peer_address(), error.what());
    } catch (const std::exception& error) {
      spdlog::error("Connection from {} failed: {}", client->socket.peer_address(), error.what());
    }
    Close(client);
  }

  // Leaves an idle client to the event loop. Whatever ends the wait, be it a request, the timer or
  // the server stopping, does so by making the socket readable.
  void Park(const ClientPtr& client) {
    client->is_parked = true;
    client->idle_timer.expires_at(client->connection->idle_deadline());
    client->idle_timer.async_wait([idle = std::weak_ptr(client)](error_code cancelled) {
      if (const ClientPtr expired = idle.lock(); expired && !cancelled) {
        expired->socket.Disconnect();
      }
    });
    client->watcher.assign(client->socket.descriptor());
    client->watcher.async_wait(asio::posix::descriptor_base::wait_read, [this, client](error_code) {
      Attend(client, [&] {
        client->is_parked = false;
        client->watcher.release();
        client->idle_timer.cancel();
        return client->connection->ServeRequest();
      });
    });
  }

  void Close(const ClientPtr& client) {
    if (client->watcher.is_open()) client->watcher.release();
    std::unique_lock lock(mutex_);
    auto connection = std::move(client->connection);
    lock.unlock();
    connection.reset();
    lock.lock();
    clients_.erase(client);
    client_closed_.notify_all();
  }

  void CloseAll() {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    for (Listener& listener : listeners_) listener.acceptor.close();
    const Deadline last_reply = After(kLastReplyTime);
    do {
      const bool overdue = std::chrono::steady_clock::now() > last_reply;
      for (const ClientPtr& client : clients_) {
        overdue ? client->socket.Disconnect() : client->socket.StopReading();
        if (client->connection) client->connection->Cancel();
      }
    } while (!client_closed_.wait_for(lock, kCancelInterval, [this] { return clients_.empty(); }));
  }

  asio::io_context events_;
  asio::executor_work_guard<asio::io_context::executor_type> keep_running_{events_.get_executor()};
  asio::steady_timer hang_up_timer_{events_};

  std::mutex mutex_;
  std::condition_variable client_closed_;
  std::list<Listener> listeners_;
  std::unordered_set<ClientPtr> clients_;
  bool stopping_ = false;
  std::atomic_flag spinning_;
  std::atomic<size_t> attended_count_ = 0;
  const size_t core_count_ = CoreCount();

  // Last, so that the threads end before anything that they use.
  ElasticThreads threads_{[this] { return HandleEvent(); }};
};

bool IsLoopbackAddress(const std::string& address) { return ParseAddress(address).is_loopback(); }

Server::Server() : state_(std::make_unique<State>()) {}

Server::~Server() = default;

void Server::Listen(const std::string& address, uint16_t port, Protocol& protocol) {
  try {
    state_->Listen({ParseAddress(address), port}, protocol);
  } catch (const boost::system::system_error& error) {
    if (error.code() == asio::error::address_in_use) {
      Fail(ErrorCode::kConflict, "Port {} on {} is already in use.", port, address);
    }
    Fail(ErrorCode::kIo, "Cannot listen on port {} of {}: {}.", port, address,
         error.code().message());
  }
}

}  // namespace thetis
