// Gradient strength in eight directions, averaged over square cells.
#pragma once

#include <engram/array.hpp>

#include <opencv2/core.hpp>

constexpr int directions = 8;

// Splits each gradient of a row between the two nearest directions, and adds the parts, or their squares, to `sums`:
// one row of `width` for each direction. The three rows of pixels reach one place beyond either end.
ENGRAM_SIMD inline void add_orientations(const float* above, const float* row, const float* below, int width,
                                         bool squared, float* __restrict sums) {
  constexpr float root2 = 1.41421356F;
  for (int direction = 0; direction < directions; ++direction) {
    const float sign_x = (direction & 1) != 0 ? -0.5F : 0.5F;
    const float sign_y = (direction & 2) != 0 ? -0.5F : 0.5F;
    const bool diagonal = direction >= 4;
    const bool upright = (direction & 2) != 0;
    for (int x = 0; x < width; ++x) {
      const float dx = row[x + 1] - row[x - 1];
      const float dy = below[x] - above[x];
      const float along_axis = sign_x * (upright ? dy : dx) - 0.5F * std::abs(upright ? dx : dy);
      const float along_diagonal = root2 * std::min(sign_x * dx, sign_y * dy);
      const float part = std::max(0.0F, diagonal ? along_diagonal : along_axis);
      *sums++ += squared ? part * part : part;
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
