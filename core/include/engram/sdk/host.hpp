// The host's general services, and the translation between exceptions and statuses.
#pragma once

#include <engram/array.hpp>

#include <exception>
#include <new>
#include <string>

namespace engram {
namespace detail {

inline const engram_host* host = nullptr;  // set once, when the plugin is opened

inline void check(engram_status status) {
  if (status != 0) throw Error(host->failure());
}

template <class Function>
engram_status guarded(const Function& function, const engram_host* to = host) noexcept {
  try {
    function();
    return 0;
  } catch (const std::bad_alloc&) {
    to->fail("there is not enough memory");
  } catch (const std::exception& error) {
    to->fail(error.what());
  } catch (...) {
    to->fail("an exception of unknown type was thrown");
  }
  return 1;
}

}  // namespace detail

// Calls body(0) ... body(count - 1) on the host's threads. Inside another parallel loop it runs in order.
template <class Body>
void parallel_for(Index count, Body body) {
  const auto call = [](void* context, Index index) {
    return detail::guarded([&] { (*static_cast<Body*>(context))(index); });
  };
  detail::check(detail::host->parallel_for(count, call, &body));
}

// Refuses the job now if `bytes` more will not fit in memory.
inline void require_memory(double bytes) { detail::check(detail::host->require_memory(bytes)); }

// Tells the user something that is not a result.
inline void note(const std::string& message) { detail::host->note(message.c_str()); }

// Where installed pipelines and networks live.
inline std::string data_folder() { return detail::host->data_folder(); }

}  // namespace engram
