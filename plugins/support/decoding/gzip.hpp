// Files that may be gzipped.
#pragma once

#include "support/decoding/buffer.hpp"

namespace engram {

// The first `count` bytes of the contents, or as many as can be read.
std::vector<std::uint8_t> peek(ByteSpan file, std::size_t count);

// The contents of a file, which must outlive them.
class Contents {
 public:
  Contents() = default;
  // Refuses contents shorter than `size`, the length that their header implies.
  Contents(ByteSpan file, Index size, const std::string& format);

  const std::uint8_t* data() const { return data_; }

 private:
  Buffer inflated_;
  const std::uint8_t* data_ = nullptr;
};

// Deflate cannot expand its input more than this many times.
constexpr Index most_deflate_ratio = 1032;

}  // namespace engram
