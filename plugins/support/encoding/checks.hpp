#pragma once

#include <engram/array.hpp>

#include <algorithm>
#include <filesystem>
#include <system_error>

namespace engram {

inline void check_encodable(const Array& image, const std::string& format, std::initializer_list<Type> types) {
  if (std::ranges::find(types, image.type()) == types.end()) throw Error(format + " cannot hold this element type");
  if (image.size() == 0 || image.shape().rank() > 3 || (image.channels() != 1 && image.channels() != 3)) {
    throw Error(format + " needs a grey or RGB image, not an array of " + image.shape().text());
  }
}

[[noreturn]] inline void refuse_write(const std::string& path, int error_number) {
  throw Error("cannot write " + path + ": " + std::generic_category().message(error_number) + ".");
}

// For a file that was opened, and so is incomplete.
[[noreturn]] inline void abandon_write(const std::string& path, int error_number) {
  if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) std::filesystem::remove(path, ignored);
  refuse_write(path, error_number);
}

}  // namespace engram
