#pragma once

#include "support/plane.hpp"

#include <cmath>

namespace engram::faces {

using support::Plane;

ENGRAM_SIMD inline void add_scaled(const float* __restrict values, float weight, int count, float* __restrict sums) {
  for (int i = 0; i < count; ++i) sums[i] += weight * values[i];
}

// A Gaussian blur; the edge pixels repeat outwards.
inline Plane blurred(const Plane& plane, float sigma) {
  const int radius = static_cast<int>(std::floor(3 * sigma));
  std::vector<float> taps;
  float total = 0;
  for (int i = -radius; i <= radius; ++i) {
    total += taps.emplace_back(std::exp(static_cast<float>(-i * i) / (2 * sigma * sigma)));
  }
  for (float& tap : taps) tap /= total;

  Plane result(plane.width, plane.height);
  std::vector<float> padded;
  for (int y = 0; y < plane.height; ++y) {
    padded.assign(plane.width + 2 * radius, 0);
    float* line = &padded[radius];
    for (int i = 0; i <= 2 * radius; ++i) add_scaled(plane.nearest_row(y + i - radius), taps[i], plane.width, line);
    std::fill_n(padded.begin(), radius, line[0]);
    std::fill_n(padded.rbegin(), radius, line[plane.width - 1]);
    for (int i = 0; i <= 2 * radius; ++i) add_scaled(&padded[i], taps[i], plane.width, result.row(y));
  }
  return result;
}

// Central differences, across and down.
inline std::pair<Plane, Plane> gradient(const Plane& plane) {
  Plane across(plane.width, plane.height);
  Plane down(plane.width, plane.height);
  const int last = plane.width - 1;
  for (int y = 0; y < plane.height; ++y) {
    const float* line = plane.row(y);
    float* out = across.row(y);
    out[0] = line[1] - line[0];
    for (int x = 1; x < last; ++x) out[x] = line[x + 1] - line[x - 1];
    out[last] = line[last] - line[last - 1];
    std::transform(plane.nearest_row(y + 1), plane.nearest_row(y + 1) + plane.width, plane.nearest_row(y - 1),
                   down.row(y), std::minus());
  }
  return {std::move(across), std::move(down)};
}

}  // namespace engram::faces
