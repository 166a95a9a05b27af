// Gradient strength in eight directions, averaged over square cells.
#pragma once

#include "support/orientations.hpp"

#include <opencv2/core.hpp>

using engram::support::directions;

// Adds the parts of each gradient in a row, or their squares, to `sums`: one row of `width` for each direction. The
// three rows of pixels reach one place beyond either end.
ENGRAM_SIMD inline void add_orientations(const float* above, const float* row, const float* below, engram::Index width,
                                         bool squared, float* __restrict sums) {
  // One direction at a time, so that the loop along the row is vectorised.
#pragma GCC unroll 8
  for (int d = 0; d < directions; ++d) {
    for (engram::Index x = 0; x < width; ++x) {
      const float part = engram::support::split_gradient((row[x + 1] - row[x - 1]) / 2, (below[x] - above[x]) / 2)[d];
      sums[d * width + x] += part * (squared ? part : 1);
    }
  }
}

// The image's sides are multiples of `cell`.
inline cv::Mat orientations(const cv::Mat& image, int cell, bool squared) {
  cv::Mat padded;
  cv::copyMakeBorder(image, padded, 1, 1, 1, 1, cv::BORDER_REPLICATE);
  cv::Mat cells(image.rows / cell, image.cols / cell, CV_32FC(directions));
  std::vector<float> sums(static_cast<std::size_t>(directions) * image.cols);
  const float share = 1.0F / static_cast<float>(cell * cell);
  for (int top = 0; top < image.rows; top += cell) {
    std::ranges::fill(sums, 0.0F);
    for (int y = top; y < top + cell; ++y) {
      add_orientations(padded.ptr<float>(y, 1), padded.ptr<float>(y + 1, 1), padded.ptr<float>(y + 2, 1), image.cols,
                       squared, sums.data());
    }
    const float* sum = sums.data();
    for (int direction = 0; direction < directions; ++direction) {
      float* out = cells.ptr<float>(top / cell) + direction;
      for (int x = 0; x < cells.cols; ++x, out += directions) {
        float total = 0;
        for (int i = 0; i < cell; ++i) total += *sum++;
        *out = total * share;
      }
    }
  }
  return cells;
}
