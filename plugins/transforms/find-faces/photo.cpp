#include "photo.hpp"

#include "support/mats.hpp"

#include <cmath>
#include <numbers>

namespace engram::faces {

Photo::Photo(const Array& image) {
  const cv::Mat grey = support::in_grey(support::picture_of(image));
  pyramid_.emplace_back();
  if (grey.depth() == CV_8U)
    pyramid_.back() = grey;
  else
    cv::normalize(grey, pyramid_.back(), 0, 255, cv::NORM_MINMAX, CV_8U);

  constexpr int smallest_level = 48;
  while (std::max(pyramid_.back().rows, pyramid_.back().cols) > smallest_level) {
    cv::Mat half;
    cv::pyrDown(pyramid_.back(), half);
    pyramid_.push_back(half);
  }
}

Crop Photo::crop(const Pose& pose, double side, cv::Size size) const {
  const double step = pose.size / side;
  const double cosine = step * std::cos(pose.tilt * std::numbers::pi / 180);
  const double sine = step * std::sin(pose.tilt * std::numbers::pi / 180);
  const Affine to_photo = Affine{{cosine, -sine, pose.x, sine, cosine, pose.y}} *
                          Affine{{1, 0, (1 - size.width) / 2.0, 0, 1, (1 - size.height) / 2.0}};

  // The level whose pixels are about the crop's size, so that fine detail does not alias.
  const int last = static_cast<int>(pyramid_.size()) - 1;
  const int level = std::clamp(cvFloor(std::log2(step) + 0.3), 0, last);
  const cv::Matx23d to_level = cv::Matx23d(to_photo.m.data()) * std::ldexp(1.0, -level);
  cv::Mat pixels;
  cv::warpAffine(pyramid_[level], pixels, to_level, size, cv::INTER_LINEAR | cv::WARP_INVERSE_MAP,
                 cv::BORDER_REPLICATE);
  return {pixels, to_photo, pose.tilt};
}

}  // namespace engram::faces
