// The host's side of a store: named arrays that share their memory until one of them is edited.
#pragma once

#include <engram/array.hpp>

#include <atomic>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace engram::host {

// What an array of a model file must hash to.
struct Checksum {
  enum class Status : std::uint8_t { unchecked, whole, damaged };

  std::uint64_t expected = 0;
  std::string complaint;
  std::atomic<Status> status = Status::unchecked;
};

std::uint64_t hash_of(const void* data, Index bytes, std::uint64_t seed = 0);

struct Tensor {
  Array view;
  std::shared_ptr<const void> owner;
  std::shared_ptr<Checksum> checksum{};  // set while the array lies in a file

  static Tensor zeros(Type type, const Shape& shape);
  static Tensor copy_of(const Array& array);

  // The view; the first call verifies the checksum.
  const Array& checked() const;
  Tensor operator[](Index row) const { return {checked()[row], owner}; }
  template <class T = char>
  T* writable() const {
    return static_cast<T*>(view.raw().data);
  }
};

}  // namespace engram::host

struct engram_store {
  using Tensor = engram::host::Tensor;

  std::vector<std::pair<std::string, Tensor>> arrays;
  // What a plugin did during the current call.
  std::vector<std::shared_ptr<const void>> replaced;
  std::vector<std::shared_ptr<engram_store>> forks;
  bool dropped = false;

  const Tensor* tensor(std::string_view name) const;
  engram::Array find(std::string_view name) const;
  engram::Array edit(std::string_view name);
  void set(std::string_view name, Tensor tensor);
  void set_copy(std::string_view name, const engram::Array& array) { set(name, Tensor::copy_of(array)); }
  void set_text(std::string_view name, std::string_view text);
  void remove(std::string_view name);
  // Frees replaced arrays, once no plugin can be looking at them.
  void settle() { replaced.clear(); }
  engram::Index bytes() const;
};

namespace engram::host {
using Store = engram_store;
}
