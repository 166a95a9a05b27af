// Small operations on images of one or several channels.
#pragma once

#include "support/mats.hpp"

namespace engram::completion {

using support::gaussian;
using support::quantile;
using support::repeated;
using support::resized;

inline cv::Mat floats(const cv::Mat& image, double scale = 1) {
  cv::Mat converted;
  image.convertTo(converted, CV_32F, scale);
  return converted;
}

inline cv::Mat largest_channel(const cv::Mat& image) {
  if (image.channels() == 1) return image;
  std::vector<cv::Mat> planes;
  cv::split(image, planes);
  for (const cv::Mat& plane : planes) cv::max(plane, planes[0], planes[0]);
  return planes[0];
}

// |a - b|, in the channel where it is largest.
inline cv::Mat difference(const cv::Mat& a, cv::InputArray b) {
  cv::Mat apart;
  cv::absdiff(a, b, apart);
  return largest_channel(apart);
}

// The range of values in each pixel's 3x3 neighbourhood.
inline cv::Mat local_range(const cv::Mat& image) {
  cv::Mat range;
  cv::morphologyEx(image, range, cv::MORPH_GRADIENT, cv::Mat());
  return largest_channel(range);
}

// Pairs of neighbours in a row.
inline cv::Mat left(const cv::Mat& image) { return image.colRange(0, image.cols - 1); }
inline cv::Mat right(const cv::Mat& image) { return image.colRange(1, image.cols); }
inline cv::Mat both(const cv::Mat& mask) { return left(mask) & right(mask); }

inline cv::Mat grown(const cv::Mat& mask, int pixels) {
  cv::Mat wider;
  cv::dilate(mask, wider, cv::Mat(), {-1, -1}, pixels);
  return wider;
}

inline cv::Mat box_mean(const cv::Mat& image, double radius) {
  const int side = 2 * std::max(1, cvRound(radius)) + 1;
  cv::Mat blurred;
  cv::blur(image, blurred, {side, side});
  return blurred;
}

inline double share_of(const cv::Mat& mask) { return cv::countNonZero(mask) / static_cast<double>(mask.total()); }

}  // namespace engram::completion
