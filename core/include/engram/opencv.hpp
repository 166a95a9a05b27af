// The library on cv::Mat. Header-only: it needs OpenCV's core module, which libengram itself does not link.
#pragma once

#include <engram/engram.hpp>
#include <engram/sdk/opencv.hpp>

namespace engram {
namespace detail {

// From BGR or BGRA to RGB, and from RGB to BGR; always a contiguous copy.
inline cv::Mat reverse_colours(const cv::Mat& mat) {
  if (mat.channels() < 3) return mat.clone();
  cv::Mat reversed(mat.size(), CV_MAKETYPE(mat.depth(), 3));
  constexpr std::array pairs{0, 2, 1, 1, 2, 0};
  cv::mixChannels(&mat, 1, &reversed, 1, pairs.data(), 3);
  return reversed;
}

// As the loaders do: lays the colours on white, and returns the pixels that are more than half transparent.
inline cv::Mat flatten(cv::Mat& rgb, const cv::Mat& bgra) {
  const double white = white_of(type_of(rgb));
  cv::Mat opacity;
  cv::extractChannel(bgra, opacity, 3);
  opacity.convertTo(opacity, CV_32F, 1 / white);
  cv::Mat weights;
  cv::merge(std::vector(3, opacity), weights);
  cv::Mat shade;
  rgb.convertTo(shade, CV_32F, 1, -white);
  cv::Mat(shade.mul(weights)).convertTo(rgb, rgb.depth(), 1, white);
  return opacity < 0.5;
}

inline Array array_of(const cv::Mat& mat) {
  return mat.empty() ? Array() : Array(mat.data, type_of(mat), {mat.rows, mat.cols, mat.channels()});
}

}  // namespace detail

// A copy of a grey, BGR or BGRA matrix: 8-bit, 16-bit, or floating-point from 0 to 1. The mask is 8-bit, and non-zero
// where a pixel is missing; transparent pixels are missing too.
inline Image from_mat(const cv::Mat& mat, const std::string& label = "", const cv::Mat& mask = {}) {
  if (mat.empty()) throw Error("the cv::Mat is empty. If it comes from cv::imread, the file could not be read.");
  if (mat.dims != 2 || mat.channels() == 2 || mat.channels() > 4) throw Error("the cv::Mat must be grey, BGR or BGRA.");
  if (mat.depth() != CV_8U && mat.depth() != CV_16U && mat.depth() != CV_32F && mat.depth() != CV_64F)
    throw Error("the cv::Mat must be CV_8U, CV_16U, CV_32F or CV_64F. Convert it with convertTo.");
  if (!mask.empty() && (mask.type() != CV_8UC1 || mask.size() != mat.size()))
    throw Error("the mask must be CV_8UC1, and of the image's size.");

  cv::Mat pixels = detail::reverse_colours(mat);
  if (pixels.depth() == CV_64F) pixels.convertTo(pixels, CV_32F);
  cv::Mat missing = mat.channels() == 4 ? detail::flatten(pixels, mat) : mask.clone();
  if (mat.channels() == 4 && !mask.empty()) missing |= mask;
  return {.pixels = detail::array_of(pixels),
          .label = label,
          .mask = detail::array_of(missing),
          .owner = std::make_shared<std::pair<cv::Mat, cv::Mat>>(pixels, missing)};
}

// With one label for each matrix, or none.
inline Inputs from_mats(const std::vector<cv::Mat>& mats, const std::vector<std::string>& labels = {}) {
  if (!labels.empty() && labels.size() != mats.size()) {
    throw Error("there are " + std::to_string(mats.size()) + " images but " + std::to_string(labels.size()) +
                " labels.");
  }
  Inputs inputs;
  inputs.images.reserve(mats.size());
  for (std::size_t i = 0; i < mats.size(); ++i)
    inputs.images.push_back(from_mat(mats[i], labels.empty() ? "" : labels[i]));
  return inputs;
}

// A copy of one of a record's arrays, such as `reconstruction` or `map`, as grey or BGR. Empty if it has none.
inline cv::Mat to_mat(const Record& record, const std::string& name) {
  const Array array = record.array(name);
  if (array.size() == 0) return {};
  return array.channels() == 3 ? detail::reverse_colours(mat_of(array)) : mat_of(array).clone();
}

}  // namespace engram
