#include "base/periodic_task.h"

#include <gtest/gtest.h>

#include <semaphore>
#include <stdexcept>

namespace thetis {
namespace {

TEST(PeriodicTask, RunsAgainAfterAFailure) {
  std::counting_semaphore<> runs(0);
  const PeriodicTask task("A test", std::chrono::milliseconds(1), [&] {
    runs.release();
    throw std::runtime_error("It was meant to.");
  });
  for (int i = 0; i < 2; ++i) EXPECT_TRUE(runs.try_acquire_for(std::chrono::minutes(1)));
}

TEST(PeriodicTask, StopsInTheMiddleOfAPause) {
  bool ran = false;
  {
    const PeriodicTask task("A test", std::chrono::days(1), [&] { ran = true; });
  }
  EXPECT_FALSE(ran);
}

}  // namespace
}  // namespace thetis
