// Where the ink is, from its first and second moments.
#pragma once

#include "support/plane.hpp"

#include <cmath>

namespace engram::glyph {

struct Moments {
  double x, y;        // the centre of mass
  double xx, xy, yy;  // the covariance
};

// Of the ink within `reach` of a point. Faint ink, such as JPEG ringing, has no weight.
inline Moments moments_near(const support::Plane& ink, double centre_x, double centre_y, double reach) {
  const auto first = [&](double centre) { return static_cast<int>(std::max(std::ceil(centre - reach), 0.0)); };
  const auto end = [&](double centre, int size) { return std::min(static_cast<int>(centre + reach) + 1, size); };
  double mass = 0;
  Moments sum{};
  for (int y = first(centre_y); y < end(centre_y, ink.height); ++y) {
    const float* line = ink.row(y);
    const double dy = y - centre_y;
    std::array<double, 3> powers{};
    for (int x = first(centre_x), stop = end(centre_x, ink.width); x < stop; ++x) {
      const double weight = std::max(line[x] - 0.04F, 0.0F);
      const double dx = x - centre_x;
      powers = {powers[0] + weight, powers[1] + weight * dx, powers[2] + weight * dx * dx};
    }
    mass += powers[0];
    sum = {sum.x + powers[1], sum.y + powers[0] * dy, sum.xx + powers[2], sum.xy + powers[1] * dy,
           sum.yy + powers[0] * dy * dy};
  }
  constexpr double pixel = 1.0 / 12;  // the variance of one pixel's own square
  if (mass == 0) return {centre_x, centre_y, pixel + reach * reach, 0, pixel + reach * reach};
  const double x = sum.x / mass;
  const double y = sum.y / mass;
  return {centre_x + x, centre_y + y, sum.xx / mass - x * x + pixel, sum.xy / mass - x * y,
          sum.yy / mass - y * y + pixel};
}

// Closes in on the glyph, so that specks far from it do not count.
inline Moments moments_of(const support::Plane& ink) {
  double reach = std::max(ink.width, ink.height) / 2.0;
  Moments found = moments_near(ink, (ink.width - 1) / 2.0, (ink.height - 1) / 2.0, reach);
  while (true) {
    const double nearer = 2.8 * std::sqrt(std::max(found.xx, found.yy));
    if (nearer > 0.95 * reach) return found;
    reach = nearer;
    found = moments_near(ink, found.x, found.y, reach);
  }
}

}  // namespace engram::glyph
