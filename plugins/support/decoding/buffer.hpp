#pragma once

#include "support/decoding/bytes.hpp"

#include <atomic>
#include <cstdlib>
#include <memory>

namespace engram {

// Uninitialised bytes. A large buffer is refused if it will not fit, and lies on huge pages, which fault less often.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Index size);

  std::uint8_t* data() const { return data_.get(); }
  std::size_t size() const { return size_; }
  ByteSpan bytes() const { return {data(), size_}; }
  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data());
  }
  // Has the kernel provide the pages now, without touching their contents.
  void populate(const std::atomic<bool>& stop) const;

 private:
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };

  std::unique_ptr<std::uint8_t, Free> data_;
  std::size_t size_ = 0;
};

}  // namespace engram
