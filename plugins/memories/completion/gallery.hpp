#pragma once

#include <engram/sdk/opencv.hpp>

#include <algorithm>
#include <cmath>

namespace engram::completion {

// The stored images at 8 bits. Masks beside them are CV_8U with one channel, 0 or 255.
struct Gallery {
  Array images;
  // The rows of distinct images, in an order that depends on their pixels alone. Its head is therefore a random sample
  // that `add`, `forget` and retraining agree on.
  std::span<const std::int32_t> distinct;

  cv::Mat image(Index row) const { return mat_of(images[row]); }
  cv::Size size() const { return {images.width(), images.height()}; }
  // Lengths are given as shares of this, so that they suit any size of image.
  double side() const { return std::sqrt(size().area()); }
  std::span<const std::int32_t> sample(std::size_t most) const {
    return distinct.first(std::min(most, distinct.size()));
  }
};

}  // namespace engram::completion
