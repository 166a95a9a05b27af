// Histograms of gradient direction over a grid of cells.
#pragma once

#include "support/plane.hpp"

#include <cmath>
#include <numbers>

namespace engram::support {

// Signed directions, 45° apart, turning from +x towards +y.
constexpr int directions = 8;

// Writes a gradient as a sum of an axis and a diagonal, which needs no arctangent.
[[gnu::always_inline]] inline std::array<float, directions> split_gradient(float x, float y) {
  constexpr float diagonal = std::numbers::sqrt2_v<float>;
  const auto positive = [](float value) { return value > 0 ? value : 0; };
  const auto lesser = [](float a, float b) { return a < b ? a : b; };
  return {positive(x - std::abs(y)),          positive(diagonal * lesser(x, y)), positive(y - std::abs(x)),
          positive(diagonal * lesser(-x, y)), positive(-x - std::abs(y)),        positive(diagonal * lesser(-x, -y)),
          positive(-y - std::abs(x)),         positive(diagonal * lesser(x, -y))};
}

// Returns rows x columns x directions square roots of mean strengths, from 0 to about 1. A gradient g has the strength
// |g| / (|g| + contrast), which it shares between its two nearest directions and its four nearest cells.
std::vector<float> orientation_histograms(const Plane& across, const Plane& down, int columns, int rows,
                                          float contrast);

}  // namespace engram::support
