#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <thread>

namespace thetis {

// Does some upkeep on a thread of its own, after each pause of `interval`. What the work throws is
// logged under `name`, and it runs again next time. Destroying the task waits for a run to end.
class PeriodicTask {
 public:
  PeriodicTask(std::string name, std::chrono::milliseconds interval, std::function<void()> work);

 private:
  std::jthread thread_;
};

}  // namespace thetis
