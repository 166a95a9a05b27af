// Reading a file's bytes, and saying what is wrong with them.
#pragma once

#include <engram/array.hpp>

namespace engram {

using ByteSpan = std::span<const std::uint8_t>;

inline std::string_view text_of(ByteSpan bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

inline bool holds(ByteSpan bytes, std::size_t offset, std::string_view signature) {
  return offset <= bytes.size() && text_of(bytes).substr(offset).starts_with(signature);
}

[[noreturn]] inline void refuse_as_cut(const std::string& format) {
  throw Error("the " + format + " ends early. Replace the file.");
}

[[noreturn]] inline void refuse_as_damaged(const std::string& format, const std::string& reason) {
  throw Error("the " + format + " is damaged (" + reason + "). Replace the file.");
}

// The product of a header's sizes, or a number beyond any file's length if it would overflow.
inline Index capped_product(std::initializer_list<Index> sizes) {
  constexpr Index cap = Index{1} << 60;
  Index product = 1;
  for (const Index size : sizes) product = size > 0 && product > cap / size ? cap : product * size;
  return product;
}

}  // namespace engram
