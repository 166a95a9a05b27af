// The conditional estimate of a gap's pixels, given the known ones.
#pragma once

#include "float_cholesky.hpp"
#include "gallery.hpp"

namespace engram::completion {

// Ordinary kriging. The examples are stored images and mirrored, shifted and zoomed views of them. The estimate is
// their weighted sum, with weights c = (K + ridge I)⁻¹ (k + ν 1), ν making them add up to 1. K compares examples with
// each other and k with the key, by exp(-decay distance), on the brightness and edge strength at known pixels, most of
// them near the gap. What the sum misses along the gap's rim is then spread inwards, so there is no seam.
// All that depends on the gap alone is done once, by the constructor.
class Kriging {
 public:
  Kriging(const Gallery& gallery, const cv::Mat& gap, Index most_examples);

  // Fills the gap in each 8-bit key.
  void fill(std::span<cv::Mat> keys) const;

 private:
  // Pixel (x, y) of a view is pixel (xs[x], ys[y]) of its image.
  struct Warp {
    std::vector<int> xs, ys;
  };
  // A known pixel, and two known pixels nearby.
  struct Probe {
    cv::Point at, beside, below;
  };
  struct Feature {
    MatrixOf<std::uint8_t> values;  // one row an image, one column a probe
    double weight = 0;
  };
  using Features = std::array<Feature, 2>;  // brightness, edge strength

  void choose_views(Index count);
  void choose_probes(const cv::Mat& gap);
  Features features_of(std::span<const cv::Mat> images, std::span<const Warp> views) const;
  RowOf<float> squared_norms(const Features& features) const;
  MatrixOf<float> similarities(const Features& others) const;
  MatrixOf<float> weights_for(std::span<const cv::Mat> keys) const;
  void blend_into(std::span<cv::Mat> keys, const MatrixOf<float>& weights) const;
  cv::Mat sum_of_views(const float* blends) const;

  Gallery gallery_;
  std::span<const std::int32_t> rows_;
  cv::Rect box_;       // holds the gap and its rim
  cv::Range band_;     // the image rows that views of the box are made from
  cv::Mat gap_, rim_;  // within the box
  std::vector<Warp> views_;
  std::vector<Probe> probes_;
  Features examples_;
  RowOf<float> example_norms_;
  FloatCholesky system_;          // K + ridge I
  MatrixOf<float> mean_weights_;  // the weights for a key that is like no example
};

}  // namespace engram::completion
