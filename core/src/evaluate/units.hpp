#pragma once

#include <engram/array.hpp>

namespace engram::host {

// (value - black) / span takes the values of Array::floats to black as 0 and white as 1.
struct Units {
  double black = 0;
  double span = 1;
};

// `range` is the sample's: it may be absent, and concerns only float images.
inline Units units_of(const Array& image, const Array& range) {
  if (!range || image.type() != Type::f32 || range.number(1) <= range.number(0)) return {};
  return {range.number(0), range.number(1) - range.number(0)};
}

}  // namespace engram::host
