// Views of contiguous row-major arrays. Images and patterns are height x width x channels; a batch adds a first axis.
#pragma once

#include <engram/abi.h>
#include <engram/error.hpp>

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// Compiles a hot function once per instruction set; the best is picked when the library is opened.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define ENGRAM_SIMD __attribute__((target_clones("default", "arch=x86-64-v3", "arch=x86-64-v4")))
#else
#define ENGRAM_SIMD
#endif

namespace engram {

using Index = std::int64_t;

// In the order of the ABI's element types.
enum class Type : std::uint8_t { u8, i8, u16, i32, i64, f32, f64, flag, text, label, source };

template <class T>
constexpr Type type_of() {
  using U = std::remove_const_t<T>;
  if constexpr (std::is_same_v<U, std::uint8_t>)
    return Type::u8;
  else if constexpr (std::is_same_v<U, std::int8_t>)
    return Type::i8;
  else if constexpr (std::is_same_v<U, std::uint16_t>)
    return Type::u16;
  else if constexpr (std::is_same_v<U, std::int32_t>)
    return Type::i32;
  else if constexpr (std::is_same_v<U, std::int64_t>)
    return Type::i64;
  else if constexpr (std::is_same_v<U, float>)
    return Type::f32;
  else if constexpr (std::is_same_v<U, double>)
    return Type::f64;
  else if constexpr (std::is_same_v<U, bool>)
    return Type::flag;
  else {
    static_assert(std::is_same_v<U, char>, "not an element type");
    return Type::text;
  }
}

constexpr Index element_bytes(Type type) {
  constexpr std::array<Index, ENGRAM_TYPE_COUNT> bytes{1, 1, 2, 4, 8, 4, 8, 1, 1, 4, 4};
  return bytes[static_cast<std::size_t>(type)];
}

// The stored value that stands for 1.
constexpr double white_of(Type type) {
  if (type == Type::u8) return 255;
  return type == Type::u16 ? 65535 : 1;
}

// Calls function(T{}) with the C++ type that stores `type`.
template <class Function>
decltype(auto) with_element(Type type, const Function& function) {
  switch (type) {
    case Type::u8:
    case Type::flag:
    case Type::text:
      return function(std::uint8_t{});
    case Type::i8:
      return function(std::int8_t{});
    case Type::u16:
      return function(std::uint16_t{});
    case Type::i64:
      return function(std::int64_t{});
    case Type::f32:
      return function(float{});
    case Type::f64:
      return function(double{});
    default:
      return function(std::int32_t{});
  }
}

class Shape {
 public:
  Shape() = default;
  Shape(std::initializer_list<Index> sizes) : Shape(std::span(sizes.begin(), sizes.size())) {}
  explicit Shape(std::span<const Index> sizes) {
    for (const Index size : sizes) push(size);
  }

  int rank() const { return rank_; }
  Index operator[](int axis) const { return sizes_.at(axis); }
  std::span<const Index> sizes() const { return {sizes_.data(), static_cast<std::size_t>(rank_)}; }
  Index count() const {
    Index product = 1;
    for (const Index size : sizes()) product *= size;
    return product;
  }
  // The shape of one item of a batch, and of a batch of `count` such items.
  Shape item() const { return rank_ == 0 ? *this : Shape(sizes().subspan(1)); }
  Shape times(Index count) const {
    Shape batch{count};
    for (const Index size : sizes()) batch.push(size);
    return batch;
  }
  std::string text() const {
    std::string joined;
    for (const Index size : sizes()) joined.append(joined.empty() ? "" : "x").append(std::to_string(size));
    return joined;
  }
  bool operator==(const Shape&) const = default;

 private:
  void push(Index size) {
    if (rank_ == ENGRAM_MAX_RANK) throw Error("an array has at most four dimensions");
    sizes_.at(rank_++) = size;
  }

  std::array<Index, ENGRAM_MAX_RANK> sizes_{};
  int rank_ = 0;
};

class Array {
 public:
  Array() = default;
  explicit Array(const engram_array& raw) : raw_(raw) {}
  Array(const void* data, Type type, const Shape& shape)
      : raw_{const_cast<void*>(data), static_cast<std::int32_t>(type), shape.rank(), {}} {
    for (int axis = 0; axis < shape.rank(); ++axis) raw_.shape[axis] = shape[axis];
  }

  explicit operator bool() const { return raw_.data != nullptr; }
  const engram_array& raw() const { return raw_; }
  const void* data() const { return raw_.data; }
  Type type() const { return static_cast<Type>(raw_.type); }
  Shape shape() const { return Shape(std::span<const Index>(raw_.shape, raw_.rank)); }
  Index size() const { return *this ? product_from(0) : 0; }
  Index bytes() const { return size() * element_bytes(type()); }

  // As a matrix: the first axis, and all the others.
  Index rows() const { return raw_.rank == 0 ? size() : raw_.shape[0]; }
  Index cols() const { return product_from(1); }

  // As an image or a batch of images: the last three axes. Missing axes count as 1.
  int height() const { return grid_axis(0); }
  int width() const { return grid_axis(1); }
  int channels() const { return grid_axis(2); }

  Array operator[](Index row) const {
    return {static_cast<const char*>(raw_.data) + row * cols() * element_bytes(type()), type(), shape().item()};
  }

  template <class T>
  std::span<const T> values() const {
    const Type stored = type() == Type::label || type() == Type::source ? Type::i32 : type();
    if (*this && stored != type_of<T>()) throw Error("an array has another element type than was asked for");
    return {static_cast<const T*>(raw_.data), static_cast<std::size_t>(size())};
  }

  // A copy with white as 1.
  template <class T>
  void copy_to(T* out) const {
    with_element(type(), [&, count = size(), white = static_cast<T>(white_of(type()))]<class Stored>(Stored) {
      const auto* in = static_cast<const Stored*>(raw_.data);
      for (Index i = 0; i < count; ++i) out[i] = static_cast<T>(in[i]) / white;
    });
  }
  std::vector<float> floats() const {
    std::vector<float> copy(size());
    copy_to(copy.data());
    return copy;
  }

  // One stored value, unscaled.
  double number(Index at = 0) const {
    if (at >= size()) throw Error("an array is shorter than expected");
    return with_element(type(), [&]<class T>(T) { return static_cast<double>(static_cast<const T*>(raw_.data)[at]); });
  }
  std::string_view text() const {
    const std::string_view all(values<char>().data(), size());
    return all.substr(0, all.find('\0'));
  }

 private:
  Index product_from(int axis) const {
    Index product = 1;
    for (; axis < raw_.rank; ++axis) product *= raw_.shape[axis];
    return product;
  }
  int grid_axis(int axis) const {
    axis += raw_.rank == 4 ? 1 : 0;
    return axis < raw_.rank ? static_cast<int>(raw_.shape[axis]) : 1;
  }

  engram_array raw_{};
};

}  // namespace engram
