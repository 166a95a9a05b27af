#include "membrane.hpp"

#include "pixels.hpp"

namespace engram::completion {

cv::Mat membrane(const cv::Mat& values, const cv::Mat& pinned, double reach) {
  // A coarse pixel is pinned at the weighted mean of the pinned pixels that it covers.
  struct Level {
    cv::Mat sums, weights;
  };
  const cv::Mat weights = floats(repeated(pinned, values.channels()), 1.0 / 255);
  std::vector<Level> levels{{values.mul(weights), weights}};
  while (levels.back().sums.total() > 16) {
    const Level fine = levels.back();
    const cv::Size half((fine.sums.cols + 1) / 2, (fine.sums.rows + 1) / 2);
    levels.push_back({resized(fine.sums, half, cv::INTER_LINEAR), resized(fine.weights, half, cv::INTER_LINEAR)});
  }

  constexpr int sweeps = 6;
  cv::Mat surface = cv::Mat::zeros(1, 1, values.type());
  for (int depth = static_cast<int>(levels.size()) - 1; depth >= 0; --depth) {
    const Level& level = levels[depth];
    const cv::Mat held = level.weights.reshape(1) > 0;
    const cv::Mat heights = level.sums / level.weights;
    // A 3x3 mean adds a third of the Laplacian.
    const double fading = 1 / (1 + std::pow((1 << depth) / reach, 2) / 3);
    const cv::Mat step(3, 3, CV_32F, cv::Scalar(fading / 9));
    surface = resized(surface, heights.size(), cv::INTER_LINEAR);
    for (int sweep = 0; sweep <= sweeps; ++sweep) {
      if (sweep > 0) cv::filter2D(surface, surface, -1, step, {-1, -1}, 0, cv::BORDER_REPLICATE);
      heights.reshape(1).copyTo(surface.reshape(1), held);
    }
  }
  return surface;
}

}  // namespace engram::completion
