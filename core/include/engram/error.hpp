#pragma once

#include <stdexcept>

namespace engram {

// Says what happened and what to do about it. The host adds the file or plugin concerned.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace engram
