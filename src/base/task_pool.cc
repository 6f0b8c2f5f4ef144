#include "base/task_pool.h"

#include <sched.h>

#include <algorithm>
#include <exception>
#include <utility>

namespace thetis {

void LowerThreadPriority() {
  // Unlike a high niceness, this makes way at once for a thread that wakes.
  const sched_param none{};
  sched_setscheduler(0, SCHED_IDLE, &none);
}

size_t CoreCount() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1U, std::thread::hardware_concurrency());
}

TaskPool::TaskPool(size_t threads, Priority priority) {
  for (size_t i = 0; i < threads; ++i) {
    threads_.emplace_back([this, priority] {
      if (priority == Priority::kBackground) LowerThreadPriority();
      Work();
    });
  }
}

TaskPool::~TaskPool() {
  const std::scoped_lock lock(mutex_);
  stopping_ = true;
  posted_.notify_all();
}

void TaskPool::ParallelFor(size_t count, const std::function<void(size_t)>& body) {
  if (count == 1) {
    body(0);
    return;
  }
  TaskGroup group(*this);
  for (size_t i = 0; i < count; ++i) group.Run([&body, i] { body(i); });
  group.Wait();
}

void TaskPool::Post(Task task) {
  {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(std::move(task));
  }
  posted_.notify_one();
}

void TaskPool::Work() {
  while (true) {
    std::unique_lock lock(mutex_);
    posted_.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
    if (stopping_) return;
    Task task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

// The group keeps its own queue, and the pool holds only tickets for it, so that a waiting thread
// can run its own tasks and never another group's.
struct TaskGroup::State {
  // Runs the next waiting task, if there is one.
  bool RunOne() {
    std::unique_lock lock(mutex);
    if (waiting.empty()) return false;
    Task task = std::move(waiting.front());
    waiting.pop_front();
    const size_t number = started++;
    ++running;
    lock.unlock();

    std::exception_ptr thrown;
    try {
      task();
    } catch (...) {
      thrown = std::current_exception();
    }
    task = nullptr;

    lock.lock();
    --running;
    if (thrown && (!failure || number < failed_number)) {
      failure = thrown;
      failed_number = number;
      waiting.clear();
    }
    finished.notify_all();
    return true;
  }

  std::mutex mutex;
  std::condition_variable finished;
  std::deque<Task> waiting;
  size_t started = 0;
  size_t running = 0;
  std::exception_ptr failure;
  size_t failed_number = 0;
};

TaskGroup::TaskGroup(TaskPool& pool) : pool_(pool), state_(std::make_shared<State>()) {}

TaskGroup::~TaskGroup() {
  std::unique_lock lock(state_->mutex);
  state_->waiting.clear();
  state_->finished.wait(lock, [this] { return state_->running == 0; });
}

void TaskGroup::Run(Task task) {
  {
    const std::scoped_lock lock(state_->mutex);
    if (state_->failure) return;
    state_->waiting.push_back(std::move(task));
  }
  pool_.Post([state = state_] { state->RunOne(); });
}

void TaskGroup::WaitUntilAtMost(size_t limit) {
  std::unique_lock lock(state_->mutex);
  state_->finished.wait(lock, [&] {
    return state_->waiting.size() + state_->running <= (state_->failure ? 0 : limit);
  });
  if (state_->failure) std::rethrow_exception(state_->failure);
}

void TaskGroup::Wait() {
  while (state_->RunOne()) {
  }
  WaitUntilAtMost(0);
}

}  // namespace thetis
