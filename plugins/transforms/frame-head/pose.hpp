// Where the head is in an axial slice, and which way its midline runs.
#pragma once

#include "support/head.hpp"
#include "support/shapes.hpp"

#include <engram/sdk/sample.hpp>

#include <numbers>

namespace engram::head {

struct Pose {
  cv::Point2d centre;
  double angle = 0;
  double scale = 1;  // the slice's pixels to one of the frame's

  // From the frame, drawn at `pixels` a side, to the slice.
  Affine to_slice(int pixels = side) const {
    const double c = std::cos(angle) * scale * side / pixels;
    const double s = std::sin(angle) * scale * side / pixels;
    const double middle = (pixels - 1) / 2.0;
    return {{c, -s, centre.x - (c - s) * middle, s, c, centre.y - (s + c) * middle}};
  }
  Pose moved(double turn, double across) const {
    return {centre + across * scale * cv::Point2d(std::cos(angle), std::sin(angle)), angle + turn, scale};
  }
  cv::Mat framed(const cv::Mat& slice, int pixels = side) const {
    cv::Mat frame;
    cv::warpAffine(slice, frame, cv::Matx23d(to_slice(pixels).m.data()), {pixels, pixels},
                   cv::INTER_LINEAR | cv::WARP_INVERSE_MAP);
    return frame;
  }
};

// 255 within the convex hull of the largest thing that is brighter than air. Lengths suit a slice of about 128 pixels.
inline cv::Mat silhouette_of(const cv::Mat& slice) {
  const cv::Mat smooth = gaussian(slice, 1.5);
  const float air = quantile(smooth, 0.1);
  const cv::Mat tissue = smooth > air + 0.18 * (quantile(smooth, 0.99) - air);
  std::vector<std::vector<cv::Point>> outlines;
  cv::findContours(morphed(morphed(tissue, cv::MORPH_OPEN, 1), cv::MORPH_CLOSE, 3), outlines, cv::RETR_EXTERNAL,
                   cv::CHAIN_APPROX_SIMPLE);
  cv::Mat silhouette = cv::Mat::zeros(slice.size(), CV_8U);
  if (outlines.empty()) return silhouette;
  std::vector<cv::Point> hull;
  cv::convexHull(*std::ranges::max_element(outlines, {}, [](const auto& line) { return cv::contourArea(line); }), hull);
  cv::fillConvexPoly(silhouette, hull, 255);
  return silhouette;
}

// The pose in which the head is most like its mirror image. Bright tissue is clipped, so that a lesion has no pull.
inline Pose pose_of(const cv::Mat& slice, const cv::Mat& silhouette) {
  const cv::Moments moments = cv::moments(silhouette, true);
  const Pose upright{
      {moments.m10 / moments.m00, moments.m01 / moments.m00}, 0, std::sqrt(moments.m00 / std::numbers::pi) / radius};
  const cv::Mat clipped = gaussian(cv::min(slice, 1.3 * quantile(slice, 0.5, silhouette)), 1);

  Pose best = upright;
  double least = std::numeric_limits<double>::infinity();
  const auto consider = [&](const Pose& pose) {
    const cv::Mat frame = pose.framed(clipped, side / 2);
    const double asymmetry = cv::norm(frame, mirrored(frame), cv::NORM_L1);
    if (asymmetry >= least) return;
    least = asymmetry;
    best = pose;
  };
  constexpr double degree = std::numbers::pi / 180;
  consider(upright);
  for (int turn = -28; turn <= 28; turn += 4) consider(upright.moved(turn * degree, 0));
  for (const double step : {1.0, 1.0, 0.5, 0.5, 0.25}) {
    const Pose from = best;
    for (const int turn : {-2, 0, 2}) {
      for (const int across : {-1, 0, 1}) consider(from.moved(turn * step * degree, across * step));
    }
  }
  return best;
}

}  // namespace engram::head
