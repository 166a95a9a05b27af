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
  explicit Photo(const Array& image);

  cv::Size size() const { return pyramid_.front().size(); }
  // The surroundings of the square, upright, at a scale where its side is `side` pixels.
  Crop crop(const Pose& pose, double side, cv::Size size) const;

 private:
  std::vector<cv::Mat> pyramid_;  // pixel (x, y) of level k is pixel (2^k x, 2^k y) of the photo
};

}  // namespace engram::faces
