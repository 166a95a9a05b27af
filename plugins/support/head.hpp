// The framed head that `frame-head` makes and `lesions` reads: an upright square with the midline down its middle.
// It is 0 outside the head and above 0 inside. All lengths here are in its pixels.
#pragma once

#include "support/mats.hpp"
#include "support/shapes.hpp"

namespace engram::head {

using support::gaussian;
using support::quantile;

constexpr int side = 96;
constexpr double radius = side / 2.5;  // of a disc with the head's area
constexpr float white = 3;             // in units of the brightness of normal tissue

inline cv::Mat disc(int reach) { return cv::getStructuringElement(cv::MORPH_ELLIPSE, {2 * reach + 1, 2 * reach + 1}); }

inline cv::Mat morphed(const cv::Mat& picture, cv::MorphTypes operation, int reach) {
  cv::Mat result;
  cv::morphologyEx(picture, result, operation, disc(reach));
  return result;
}

inline cv::Mat mirrored(const cv::Mat& picture) {
  cv::Mat result;
  cv::flip(picture, result, 1);
  return result;
}

// The distance from the skin.
inline cv::Mat depth_of(const cv::Mat& inside) {
  cv::Mat depth;
  cv::distanceTransform(inside, depth, cv::DIST_L2, cv::DIST_MASK_5);
  return depth;
}

// The median beneath scalp and skull.
inline float typical(const cv::Mat& picture, const cv::Mat& depth) { return quantile(picture, 0.5, depth > 6); }

}  // namespace engram::head
