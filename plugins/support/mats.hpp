// Small operations on cv::Mat that several plugins need. A result may share its argument's pixels.
#pragma once

#include <engram/sdk/opencv.hpp>

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <vector>

namespace engram::support {

// A view of a key that must still be a picture.
inline cv::Mat picture_of(const Array& key) {
  if (key.channels() != 1 && key.channels() != 3) throw Error("it takes grey or colour pixels, not features");
  return mat_of(key);
}

inline cv::Mat in_grey(const cv::Mat& picture) {
  if (picture.channels() == 1) return picture;
  cv::Mat grey;
  cv::cvtColor(picture, grey, cv::COLOR_RGB2GRAY);
  return grey;
}

// One channel, repeated.
inline cv::Mat repeated(const cv::Mat& plane, int channels) {
  if (channels == 1) return plane;
  cv::Mat merged;
  cv::merge(std::vector(channels, plane), merged);
  return merged;
}

inline cv::Mat resized(const cv::Mat& picture, cv::Size size, int interpolation = cv::INTER_AREA) {
  if (picture.size() == size) return picture;
  cv::Mat result;
  cv::resize(picture, result, size, 0, 0, interpolation);
  return result;
}

inline cv::Mat gaussian(const cv::Mat& picture, double sigma, int border = cv::BORDER_DEFAULT) {
  if (sigma == 0) return picture;
  cv::Mat result;
  cv::GaussianBlur(picture, result, {}, sigma, sigma, border);
  return result;
}

// Of a one-channel picture, where `among` is non-zero; 0 if that is nowhere.
inline float quantile(const cv::Mat_<float>& picture, double share, const cv::Mat_<std::uint8_t>& among = {}) {
  std::vector<float> values;
  values.reserve(picture.total());
  for (int y = 0; y < picture.rows; ++y) {
    const float* row = picture[y];
    if (among.empty()) values.insert(values.end(), row, row + picture.cols);
    for (int x = 0; x < among.cols; ++x) {
      if (among(y, x) != 0) values.push_back(row[x]);
    }
  }
  if (values.empty()) return 0;
  const auto nth = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, nth);
  return *nth;
}

}  // namespace engram::support
