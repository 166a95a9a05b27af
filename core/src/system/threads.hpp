#pragma once

#include <engram/array.hpp>

#include <functional>
#include <vector>

namespace engram::host {

// ENGRAM_THREADS, or the number of cores that this process may use.
int thread_count();

// Calls body(0) ... body(count - 1), starting them in order, and rethrows the first exception. While the pool is
// taken, by an enclosing loop or by another thread, the loop runs on the calling thread alone.
void parallel_for(Index count, const std::function<void(Index)>& body);

using Chore = void (*)() noexcept;

// Work that only saves time later. The next thread to run out of tasks does the first chore, and goes on to the others
// while the same loop still runs. None outlasts this object, since a process must not exit or fork in the middle of
// one.
class Chores {
 public:
  explicit Chores(std::vector<Chore> chores);
  Chores(const Chores&) = delete;
  Chores& operator=(const Chores&) = delete;
  ~Chores();
};

}  // namespace engram::host
