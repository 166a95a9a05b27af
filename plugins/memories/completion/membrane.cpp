#include "membrane.hpp"

#include "pixels.hpp"

#include <engram/array.hpp>

namespace engram::completion {
namespace {

// One Jacobi sweep: each free pixel becomes the mean of itself and its four neighbours, times `fading`.
ENGRAM_SIMD void relax(const cv::Mat& from, const cv::Mat& heights, const cv::Mat& weights, float fading, cv::Mat& to) {
  const int step = from.channels();
  const int length = from.cols * step;
  for (int y = 0; y < from.rows; ++y) {
    const auto* above = from.ptr<float>(std::max(y - 1, 0));
    const auto* line = from.ptr<float>(y);
    const auto* below = from.ptr<float>(std::min(y + 1, from.rows - 1));
    const auto* height = heights.ptr<float>(y);
    const auto* weight = weights.ptr<float>(y);
    float* __restrict out = to.ptr<float>(y);
    const auto put = [&](int i, int before, int after) {
      const float pin = height[i];
      const float mean = (above[i] + below[i] + line[before] + line[after] + line[i]) * (fading / 5);
      out[i] = weight[i] > 0 ? pin : mean;
    };
    for (int i = step; i < length - step; ++i) put(i, i - step, i + step);
    for (int i = 0, last = length - step; i < step; ++i, ++last) {
      put(i, i, length > step ? i + step : i);
      put(last, length > step ? last - step : last, last);
    }
  }
}

}  // namespace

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

  constexpr int sweeps = 10;
  cv::Mat surface = cv::Mat::zeros(1, 1, values.type());
  for (int depth = static_cast<int>(levels.size()) - 1; depth >= 0; --depth) {
    const Level& level = levels[depth];
    const cv::Mat heights = level.sums / level.weights;
    // The mean adds a fifth of the Laplacian.
    const auto fading = static_cast<float>(1 / (1 + std::pow((1 << depth) / reach, 2) / 5));
    surface = resized(surface, heights.size(), cv::INTER_LINEAR);
    cv::Mat next(surface.size(), surface.type());
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      relax(surface, heights, level.weights, fading, next);
      std::swap(surface, next);
    }
  }
  return surface;
}

}  // namespace engram::completion
