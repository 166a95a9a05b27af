// Runs OpenCV's trained cascades on a strip of windows at a time, in SIMD lanes. cv::CascadeClassifier takes one window
// at a time, which is several times slower, and cannot be shared between threads.
#pragma once

#include <opencv2/core/mat.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace engram::faces {

// Compares the eight blocks around a ninth with it, and looks the byte up in a set.
struct BinaryPattern {
  cv::Rect block;  // the top left one
  std::array<std::uint32_t, 8> set;
  float inside;
  float outside;
};

// A tree of two tests, each of a weighted sum of rectangles. One side of the first leads to the second.
struct HaarTree {
  struct Test {
    std::array<cv::Rect, 3> rectangles;
    std::array<float, 3> weights;
    float threshold;
  };
  std::array<Test, 2> tests;
  bool ends_below;
  std::array<float, 3> leaves;
};

// A window passes a stage if the weak classifiers' values add up to the threshold, and is accepted if it passes all.
template <class Weak>
class Cascade {
 public:
  struct Stage {
    std::vector<Weak> classifiers;
    float threshold;
  };

  explicit Cascade(const std::string& xml_file);

  // The windows' width and height.
  int side() const { return side_; }
  // The top left corners of the accepted windows of an 8-bit image, trying every position or every second.
  std::vector<cv::Point> accepted(const cv::Mat& grey, int step) const;

 private:
  int side_;
  std::vector<Stage> stages_;
};

}  // namespace engram::faces
