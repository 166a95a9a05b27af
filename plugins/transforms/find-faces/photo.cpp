#include "photo.hpp"

#include "support/mats.hpp"

#include <cmath>
#include <numbers>

namespace engram::faces {

Photo::Photo(const Array& image, const Array& mask) {
  if (mask && mask.height() == image.height() && mask.width() == image.width()) mask_ = mat_of(mask);
  const cv::Mat grey = support::in_grey(support::picture_of(image));
  cv::Mat& whole = pyramid_.emplace_back();
  if (grey.depth() == CV_8U)
    whole = mask_.empty() ? grey : grey.clone();
  else
    cv::normalize(grey, whole, 0, 255, cv::NORM_MINMAX, CV_8U, mask_.empty() ? mask_ : cv::Mat(mask_ == 0));
  if (!mask_.empty()) whole.setTo(128, mask_);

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

cv::Mat Photo::missing_in(const Crop& crop) const {
  if (mask_.empty()) return {};
  cv::Mat missing;
  cv::warpAffine(mask_, missing, cv::Matx23d(crop.to_photo.m.data()), crop.pixels.size(),
                 cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
  return missing > 0;
}

}  // namespace engram::faces
