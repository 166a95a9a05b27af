// Finds the turn and shift that lay one small grey picture on another.
#pragma once

#include <engram/sdk/sample.hpp>

#include <opencv2/core.hpp>

namespace align {

// A turn about the picture's centre, in radians, then a shift, in picture heights.
struct Pose {
  double turn = 0;
  double x = 0;
  double y = 0;

  // From a position in the reference to the same point of the part, on a grid that covers a scene `aspect` times as
  // wide as it is high.
  engram::Affine on_grid(cv::Size grid, double aspect) const;
};

// A picture at the three sizes of the search.
struct Thumbnail {
  static constexpr int side = 64;

  // Pixels whose weight is zero are left out.
  Thumbnail(const cv::Mat& grey, const cv::Mat& weights, double scene_aspect);

  struct Level {
    cv::Mat_<float> values;  // zero mean and unit variance, unless constant
    cv::Mat_<float> weights;
  };
  std::array<Level, 3> levels;  // coarsest first
  double aspect;
};

struct Fit {
  Pose pose;
  double misfit = 0;  // mean absolute difference, in standard deviations
};

// The pose of `picture` against `reference`. It is zero if no pose within the limits makes them look alike.
Fit find_pose(const Thumbnail& reference, const Thumbnail& picture, double max_turn, double max_shift);

}  // namespace align
