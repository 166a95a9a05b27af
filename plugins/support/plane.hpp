// A grey picture in floats, for transforms too small to be worth OpenCV's start-up.
#pragma once

#include <engram/array.hpp>

#include <algorithm>

namespace engram::support {

struct Plane {
  int width;
  int height;
  std::vector<float> pixels;

  Plane(int width, int height) : width(width), height(height), pixels(static_cast<std::size_t>(width) * height) {}

  // The brightness of a grey or RGB image, with white as 1.
  explicit Plane(const Array& image) : Plane(image.width(), image.height()) {
    if (image.channels() == 1) {
      image.copy_to(pixels.data());
      return;
    }
    if (image.channels() != 3) throw Error("this stage takes a grey or colour picture, not " + image.shape().text());
    with_element(image.type(), [&, white = static_cast<float>(white_of(image.type()))]<class T>(T) {
      const auto* rgb = static_cast<const T*>(image.data());
      for (float& grey : pixels) {
        grey = static_cast<float>(0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2]) / white;
        rgb += 3;
      }
    });
  }

  float* row(int y) { return pixels.data() + static_cast<Index>(y) * width; }
  const float* row(int y) const { return pixels.data() + static_cast<Index>(y) * width; }
  const float* nearest_row(int y) const { return row(std::clamp(y, 0, height - 1)); }
};

}  // namespace engram::support
