#include "system/threads.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <utility>

namespace engram::host {
namespace {

constexpr long most_threads = 256;

cpu_set_t allowed_cores() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  return cores;
}

struct Loop {
  Index count;
  const std::function<void(Index)>& body;
  std::atomic<Index> next = 0;
  std::atomic_flag failed{};
  std::exception_ptr failure{};

  void work() noexcept {
    try {
      for (Index index = next++; index < count; index = next++) body(index);
    } catch (...) {
      next = count;
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  }
};

class Pool {
 public:
  Pool() {
    // A new thread can wait for milliseconds behind its parent, so each is sent to the other cores and then set free.
    const cpu_set_t allowed = allowed_cores();
    cpu_set_t others = allowed;
    CPU_CLR(std::max(sched_getcpu(), 0), &others);
    for (int i = 1; i < thread_count(); ++i) {
      const auto worker = workers_.emplace_back([this](const std::stop_token& stop) { serve(stop); }).native_handle();
      pthread_setaffinity_np(worker, sizeof others, &others);
      pthread_setaffinity_np(worker, sizeof allowed, &allowed);
    }
  }

  // Does nothing if the pool is taken.
  void run(Loop& loop) {
    std::unique_lock lock(mutex_);
    if (loop_ != nullptr) return;
    loop_ = &loop;
    ++loops_;
    lock.unlock();
    started_.notify_all();
    loop.work();
    lock.lock();
    finished_.wait(lock, [&] { return helping_ == 0; });
    loop_ = nullptr;
  }

  void replace_chores(std::vector<Chore> chores) {
    std::unique_lock lock(mutex_);
    finished_.wait(lock, [&] { return !in_chore_; });
    chores_ = std::move(chores);
  }

 private:
  void serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (started_.wait(lock, stop, [&] { return loop_ != nullptr && loop_->next < loop_->count; })) {
      Loop& loop = *loop_;
      ++helping_;
      lock.unlock();
      loop.work();
      lock.lock();
      if (--helping_ == 0) finished_.notify_all();
      do_chores(lock);
    }
  }

  void do_chores(std::unique_lock<std::mutex>& lock) {
    const Index during = loops_;
    for (const Chore chore : std::exchange(chores_, {})) {
      in_chore_ = true;
      lock.unlock();
      chore();
      lock.lock();
      in_chore_ = false;
      finished_.notify_all();
      if (loop_ == nullptr || loops_ != during) return;
    }
  }

  std::mutex mutex_;
  std::condition_variable_any started_;
  std::condition_variable finished_;
  Loop* loop_ = nullptr;
  Index loops_ = 0;  // so far
  int helping_ = 0;
  std::vector<Chore> chores_;
  bool in_chore_ = false;
  std::vector<std::jthread> workers_;
};

Pool& pool() {
  static Pool only;
  return only;
}

}  // namespace

int thread_count() {
  static const int count = [] {
    if (const char* wanted = std::getenv("ENGRAM_THREADS")) {
      return static_cast<int>(std::clamp(std::strtol(wanted, nullptr, 10), 1L, most_threads));
    }
    const cpu_set_t cores = allowed_cores();
    return std::max(CPU_COUNT(&cores), 1);
  }();
  return count;
}

void parallel_for(Index count, const std::function<void(Index)>& body) {
  Loop loop{count, body};
  if (count > 1 && thread_count() > 1) pool().run(loop);
  loop.work();  // everything, if the pool was not used
  if (loop.failure) std::rethrow_exception(loop.failure);
}

Chores::Chores(std::vector<Chore> chores) { pool().replace_chores(std::move(chores)); }
Chores::~Chores() { pool().replace_chores({}); }

}  // namespace engram::host
