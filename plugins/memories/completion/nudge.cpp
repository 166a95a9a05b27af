#include "nudge.hpp"

#include "pixels.hpp"

namespace engram::completion {

// Lucas and Kanade's steps: key = offset + gain (s + (a + b u) ∂s/∂x + (c + d v) ∂s/∂y), with u and v from -1 to 1.
std::optional<cv::Matx23d> find_nudge(const cv::Mat& stored, const cv::Mat& key, const cv::Mat& trusted) {
  constexpr int steps = 3;
  constexpr double farthest = 1.5;  // pixels
  const cv::Mat_<std::uint8_t> seen = support::in_grey(key);
  const cv::Mat grey = floats(support::in_grey(stored));
  const cv::Point2d middle((key.cols - 1) / 2.0, (key.rows - 1) / 2.0);
  cv::Vec4d moves;
  cv::Matx23d nudge = cv::Matx23d::eye();
  for (int step = 0; step < steps; ++step) {
    const cv::Mat_<float> s = nudged(grey, nudge);
    cv::Matx66d normal;
    cv::Vec6d right_side;
    for (int y = 1; y < key.rows - 1; ++y) {
      for (int x = 1; x < key.cols - 1; ++x) {
        if (trusted.at<std::uint8_t>(y, x) == 0) continue;
        const double across = (s(y, x + 1) - s(y, x - 1)) / 2;
        const double down = (s(y + 1, x) - s(y - 1, x)) / 2;
        const cv::Vec6d terms(1, s(y, x), across, across * (x / middle.x - 1), down, down * (y / middle.y - 1));
        normal += terms * terms.t();
        right_side += terms * static_cast<double>(seen(y, x));
      }
    }
    const cv::Vec6d fit = normal.solve(right_side, cv::DECOMP_SVD);
    if (fit[1] <= 0) return {};
    moves += cv::Vec4d(fit[2], fit[3], fit[4], fit[5]) / fit[1];
    if (cv::norm(moves, cv::NORM_INF) > farthest) return {};
    nudge = {1 + moves[1] / middle.x, 0, moves[0] - moves[1], 0, 1 + moves[3] / middle.y, moves[2] - moves[3]};
  }
  return nudge;
}

cv::Mat nudged(const cv::Mat& stored, const cv::Matx23d& nudge) {
  if (nudge == cv::Matx23d::eye()) return stored;
  cv::Mat moved;
  cv::warpAffine(stored, moved, nudge, stored.size(), cv::INTER_CUBIC | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
  return moved;
}

}  // namespace engram::completion
