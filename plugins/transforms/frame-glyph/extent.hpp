// Where the ink is: its moments, and its bounding box.
#pragma once

#include "support/plane.hpp"

#include <cmath>
#include <numeric>

namespace engram::glyph {

struct Box {
  int x, y, width, height;
};

struct Moments {
  double x, y;        // the centre of mass
  double xx, xy, yy;  // the covariance

  // Ink further than this from the centre, along either axis, is no part of the glyph.
  double reach() const { return 2.8 * std::sqrt(std::max(xx, yy)); }
};

// Faint ink, such as JPEG ringing, has no weight.
inline float weight_of(float ink) { return std::max(ink - 0.04F, 0.0F); }

inline Box window(const support::Plane& ink, const Moments& around) {
  const auto first = [&](double centre) { return static_cast<int>(std::max(std::ceil(centre - around.reach()), 0.0)); };
  const auto end = [&](double centre, int size) {
    return std::min(static_cast<int>(centre + around.reach()) + 1, size);
  };
  return {first(around.x), first(around.y), end(around.x, ink.width) - first(around.x),
          end(around.y, ink.height) - first(around.y)};
}

// Where there is no ink, the moments are the box's own.
inline Moments moments_in(const support::Plane& ink, const Box& box) {
  double mass = 0;
  Moments sum{};
  for (int y = 0; y < box.height; ++y) {
    const float* line = ink.row(box.y + y) + box.x;
    std::array<double, 3> powers{};
    for (int x = 0; x < box.width; ++x) {
      const double weight = weight_of(line[x]);
      powers = {powers[0] + weight, powers[1] + weight * x, powers[2] + weight * x * x};
    }
    mass += powers[0];
    sum = {sum.x + powers[1], sum.y + powers[0] * y, sum.xx + powers[2], sum.xy + powers[1] * y,
           sum.yy + powers[0] * y * y};
  }
  constexpr double pixel = 1.0 / 12;  // the variance of one pixel's own square
  if (mass == 0) {
    return {box.x + (box.width - 1) / 2.0, box.y + (box.height - 1) / 2.0, pixel * box.width * box.width, 0,
            pixel * box.height * box.height};
  }
  const double x = sum.x / mass;
  const double y = sum.y / mass;
  return {box.x + x, box.y + y, sum.xx / mass - x * x + pixel, sum.xy / mass - x * y, sum.yy / mass - y * y + pixel};
}

// Closes in on the glyph, so that specks far from it do not count.
inline Moments moments_of(const support::Plane& ink) {
  Box box{0, 0, ink.width, ink.height};
  while (true) {
    const Moments found = moments_in(ink, box);
    const Box nearer = window(ink, found);
    if (nearer.width * nearer.height > 0.8 * box.width * box.height) return found;
    box = nearer;
  }
}

// The first index and the length of the run that holds all but a trace of the weight.
inline std::pair<int, int> bulk_of(std::vector<float> weights) {
  std::partial_sum(weights.begin(), weights.end(), weights.begin());
  const auto reaching = [&](float share) {
    return static_cast<int>(std::ranges::lower_bound(weights, share * weights.back()) - weights.begin());
  };
  return {reaching(0.002F), reaching(0.998F) + 1 - reaching(0.002F)};
}

inline Box box_of(const support::Plane& ink, const Moments& moments) {
  const Box near = window(ink, moments);
  std::vector<float> columns(near.width);
  std::vector<float> rows(near.height);
  for (int y = 0; y < near.height; ++y) {
    const float* line = ink.row(near.y + y) + near.x;
    float sum = 0;
    for (int x = 0; x < near.width; ++x) columns[x] += weight_of(line[x]);
    for (int x = 0; x < near.width; ++x) sum += weight_of(line[x]);
    rows[y] = sum;
  }
  const auto [x, width] = bulk_of(std::move(columns));
  const auto [y, height] = bulk_of(std::move(rows));
  return {near.x + x, near.y + y, width, height};
}

}  // namespace engram::glyph
