#pragma once

#include "support/plane.hpp"

#include <cmath>

namespace engram::faces {

using support::Plane;

// out[i] = Σ taps[k] in[i + k stride]
template <std::size_t Count>
ENGRAM_SIMD void convolve(const float* __restrict in, Index stride, std::array<float, Count> taps, Index length,
                          float* __restrict out) {
  for (Index i = 0; i < length; ++i) {
    float sum = 0;
    for (Index k = 0; k < Index{Count}; ++k) sum += taps[k] * in[i + k * stride];
    out[i] = sum;
  }
}

// A Gaussian blur that reaches `Radius` pixels; the edge pixels repeat outwards.
template <int Radius>
Plane blurred(const Plane& plane, float sigma) {
  std::array<float, 2 * Radius + 1> taps{};
  float total = 0;
  for (int i = -Radius; i <= Radius; ++i)
    total += taps[i + Radius] = std::exp(static_cast<float>(-i * i) / (2 * sigma * sigma));
  for (float& tap : taps) tap /= total;

  // Each pass runs over the padded plane as one long row.
  Plane padded(plane.width + 2 * Radius, plane.height + 2 * Radius);
  for (int y = 0; y < padded.height; ++y) {
    const float* line = plane.nearest_row(y - Radius);
    std::fill_n(std::copy_n(line, plane.width, std::fill_n(padded.row(y), Radius, line[0])), Radius,
                line[plane.width - 1]);
  }
  Plane down(padded.width, plane.height);
  convolve(padded.row(0), padded.width, taps, std::ssize(down.pixels), down.row(0));
  convolve(down.row(0), 1, taps, std::ssize(down.pixels) - 2 * Radius, padded.row(0));
  Plane result(plane.width, plane.height);
  for (int y = 0; y < plane.height; ++y) std::copy_n(padded.row(y), plane.width, result.row(y));
  return result;
}

// Lets the known pixels diffuse into the missing ones, so that a gap has no edges of its own.
inline void fill_smoothly(Plane& plane, std::span<const std::uint8_t> missing) {
  std::vector<std::size_t> gap;
  float total = 0;
  for (std::size_t i = 0; i < missing.size(); ++i) {
    if (missing[i] != 0)
      gap.push_back(i);
    else
      total += plane.pixels[i];
  }
  if (gap.size() == missing.size()) throw Error("the mask touches every pixel of the face. Hide less.");
  for (const std::size_t i : gap) plane.pixels[i] = total / static_cast<float>(missing.size() - gap.size());
  constexpr int rounds = 30;
  for (int round = 0; round < rounds; ++round) {
    const Plane smooth = blurred<6>(plane, 2);
    for (const std::size_t i : gap) plane.pixels[i] = smooth.pixels[i];
  }
}

// Central differences, across and down.
ENGRAM_SIMD inline std::pair<Plane, Plane> gradient(const Plane& plane) {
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
