// Images that were enlarged by repeating their pixels.
#pragma once

#include "pixels.hpp"

namespace engram::completion {

// The number of bands of equal rows, or 0 if there is a band of one row.
inline int repeated_rows(const cv::Mat& image) {
  int bands = 1;
  for (int y = 1, band_start = 0; y < image.rows; ++y) {
    if (cv::norm(image.row(y), image.row(y - 1), cv::NORM_INF) == 0) continue;
    if (y == band_start + 1) return 0;
    band_start = y;
    ++bands;
  }
  return bands;
}

inline bool is_pixelated(const cv::Mat& image) { return repeated_rows(image) >= 6 && repeated_rows(image.t()) >= 6; }

// The same pixels, enlarged smoothly.
inline cv::Mat without_pixelation(const cv::Mat& image) {
  const cv::Size blocks(repeated_rows(image.t()), repeated_rows(image));
  return resized(resized(image, blocks), image.size(), cv::INTER_CUBIC);
}

}  // namespace engram::completion
