// Which positions of the grid share one filter.
#pragma once

#include <engram/array.hpp>

#include <algorithm>
#include <cmath>

namespace novelty {

using engram::Index;

// A rectangle of grid positions.
struct Zone {
  int top, bottom, left, right;

  int area() const { return (bottom - top) * (right - left); }
};

// Cuts an axis into a middle and `rings` bands at either end, which widen geometrically from one position: a surface
// changes fastest near the edge of the picture, where it may end or the light falls off.
inline std::vector<int> graded_cuts(int length, int rings) {
  std::vector<int> cuts{0, length};
  for (int ring = 0; ring < rings; ++ring) {
    const int at = static_cast<int>(std::lround(std::pow(length / 2.0, 1.0 * ring / rings)));
    cuts.insert(cuts.end(), {at, length - at});
  }
  std::ranges::sort(cuts);
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
  return cuts;
}

inline std::vector<Zone> zones_of(std::string_view form, int rings, int height, int width) {
  const auto cut = [&](int length) {
    if (form == "zones") return graded_cuts(length, rings);
    std::vector<int> cuts;
    for (int at = 0; at <= length; at += form == "shared" ? length : 1) cuts.push_back(at);
    return cuts;
  };
  const std::vector<int> rows = cut(height);
  const std::vector<int> columns = cut(width);
  std::vector<Zone> zones;
  for (std::size_t y = 1; y < rows.size(); ++y) {
    for (std::size_t x = 1; x < columns.size(); ++x)
      zones.push_back({rows[y - 1], rows[y], columns[x - 1], columns[x]});
  }
  return zones;
}

}  // namespace novelty
