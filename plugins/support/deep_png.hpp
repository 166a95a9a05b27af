#pragma once

#include "support/encoding.hpp"
#include "support/levels.hpp"

namespace engram::support {

// Saves a picture that is in the units of the sample's image: at its own depth, or in 16 bits if it holds floats.
inline void write_deep_png(const std::string& path, const Array& picture, const Sample& sample) {
  if (picture.type() != Type::f32) return write_png(path, picture);
  const auto levels = levels_of<std::uint16_t>(picture, display_range(sample));
  write_png(path, {levels.data(), Type::u16, picture.shape()});
}

}  // namespace engram::support
