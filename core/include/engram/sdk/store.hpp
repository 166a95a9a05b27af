#pragma once

#include <engram/sdk/host.hpp>

#include <cstring>
#include <string>

namespace engram {

// A handle to named arrays that the host owns. Views stay valid until the current call returns, even views of an
// array that has since been replaced. Do not put into one store from two threads.
class Store {
 public:
  explicit Store(engram_store* raw) : raw_(raw) {}
  engram_store* raw() const { return raw_; }

  // The array is false if absent.
  Array find(const char* name) const {
    engram_array array{};
    detail::check(detail::host->get(raw_, name, &array));
    return Array(array);
  }
  bool has(const char* name) const { return static_cast<bool>(find(name)); }
  Array get(const char* name) const {
    if (const Array array = find(name)) return array;
    throw Error(std::string("there is no array named '") + name + "'");
  }

  // Makes or replaces an array, filled with zeros.
  void* put(const char* name, Type type, const Shape& shape) const {
    engram_array array = Array(nullptr, type, shape).raw();
    detail::check(detail::host->put(raw_, name, &array));
    return array.data;
  }
  template <class T>
  std::span<T> put(const char* name, const Shape& shape, Type type = type_of<T>()) const {
    return {static_cast<T*>(put(name, type, shape)), static_cast<std::size_t>(shape.count())};
  }
  void put_copy(const char* name, const Array& array) const {
    void* data = put(name, array.type(), array.shape());
    if (array.size() > 0) std::memcpy(data, array.data(), array.bytes());
  }
  template <class T>
  void put_value(const char* name, T value) const {
    put<T>(name, {})[0] = value;
  }
  void put_text(const char* name, std::string_view text) const {
    text.copy(put<char>(name, {static_cast<Index>(text.size())}).data(), text.size());
  }

  // The array, writable; made of zeros if absent.
  template <class T>
  std::span<T> edit(const char* name, const Shape& shape) const {
    engram_array array{};
    detail::check(detail::host->edit(raw_, name, &array));
    if (array.data == nullptr) return put<T>(name, shape);
    if (Array(array).shape() != shape) throw Error(std::string("'") + name + "' is not " + shape.text());
    return {static_cast<T*>(array.data), Array(array).values<T>().size()};
  }

  // Gives an existing array another name, without a copy.
  void share(const char* name, const Store& from, const char* from_name) const {
    detail::check(detail::host->share(raw_, name, from.raw_, from_name));
  }
  void remove(const char* name) const { detail::host->remove(raw_, name); }

 private:
  engram_store* raw_;
};

}  // namespace engram
