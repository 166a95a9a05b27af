// The formats left to OpenCV. It allocates an image before a caller can see its size, so the size is read here.
#pragma once

#include "support/decoding/bytes.hpp"

#include <optional>

namespace engram {

struct Header {
  std::string format;
  Index width = 0;
  Index height = 0;
  bool cut = false;  // where that is easy to tell
};

// Nothing for a file of another format.
std::optional<Header> read_header(ByteSpan file);

}  // namespace engram
