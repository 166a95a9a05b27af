// Averages cells with their neighbours, leaving out those that a missing pixel has touched.
#pragma once

#include "support/mats.hpp"

using engram::support::resized;

class Pooling {
 public:
  // Gaussian deviations, in cells.
  static constexpr double narrow = 1.2;
  static constexpr double wide = 3;

  Pooling(const engram::Array& missing, cv::Size cells) {
    if (!missing) return;
    cv::Mat touched;
    engram::mat_of(missing).convertTo(touched, CV_32F);
    cv::dilate(resized(touched, cells) > 0, touched, cv::Mat());  // the coarsest gradient reaches the next cell
    cv::Mat(touched == 0).convertTo(known_, CV_32F, 1.0 / 255);
  }

  cv::Mat operator()(const cv::Mat& cells, double reach = narrow) const {
    if (known_.empty()) return blurred(cells, reach);
    using engram::support::repeated;
    return blurred(cells.mul(repeated(known_, cells.channels())), reach) /
           repeated(cv::max(blurred(known_, reach), 1e-6), cells.channels());
  }

  // Positions that rest on too few cells to be compared with whole ones.
  cv::Mat missing(cv::Size grid) const { return resized(blurred(known_, narrow), grid) < 0.85; }

 private:
  static cv::Mat blurred(const cv::Mat& cells, double reach) {
    const int side = 2 * cvRound(2 * reach) + 1;
    cv::Mat result;
    cv::GaussianBlur(cells, result, {side, side}, reach, reach, cv::BORDER_REFLECT);
    return result;
  }

  cv::Mat known_;
};
