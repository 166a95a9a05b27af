// A photo that can be looked at from any position, distance and tilt.
#pragma once

#include <engram/sdk/sample.hpp>

#include <opencv2/core/mat.hpp>

#include <vector>

namespace engram::faces {

// A tilted square on the photo. Around a face it reaches from the forehead to just above the chin.
struct Pose {
  double x = 0;  // the centre
  double y = 0;
  double size = 0;
  double tilt = 0;  // degrees, clockwise
};

struct Crop {
  cv::Mat pixels;  // 8-bit grey
  Affine to_photo;
  double tilt;
};

class Photo {
 public:
  // Pixels under the mask, if there is one, are seen as middle grey.
  Photo(const Array& image, const Array& mask);

  cv::Size size() const { return pyramid_.front().size(); }
  // The surroundings of the square, upright, at a scale where its side is `side` pixels.
  Crop crop(const Pose& pose, double side, cv::Size size) const;

  // Non-zero where a crop's pixels are made of masked ones. Empty if the photo has no mask.
  cv::Mat missing_in(const Crop& crop) const;

 private:
  cv::Mat mask_;
  std::vector<cv::Mat> pyramid_;  // pixel (x, y) of level k is pixel (2^k x, 2^k y) of the photo
};

}  // namespace engram::faces
