#include "base/periodic_task.h"

#include <spdlog/spdlog.h>

#include <condition_variable>
#include <exception>
#include <mutex>
#include <stop_token>
#include <utility>

namespace thetis {
namespace {

// Returns false if it was cut short.
bool Pause(std::chrono::milliseconds interval, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, stop, interval,
                                                 [&] { return stop.stop_requested(); });
}

}  // namespace

PeriodicTask::PeriodicTask(std::string name, std::chrono::milliseconds interval,
                           std::function<void()> work)
    : thread_(
          [name = std::move(name), interval, work = std::move(work)](const std::stop_token& stop) {
            while (Pause(interval, stop)) {
              try {
                work();
              } catch (const std::exception& error) {
                spdlog::warn("{} failed, and will be tried again. {}", name, error.what());
              }
            }
          }) {}

}  // namespace thetis
