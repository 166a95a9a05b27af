// Which positions of the grid share one filter.
#pragma once

#include <engram/array.hpp>

#include <algorithm>

namespace novelty {

using engram::Index;

// A rectangle of grid positions.
struct Zone {
  int top, bottom, left, right;

  int area() const { return (bottom - top) * (right - left); }
};

// Cuts an axis into bands that widen from one position at either end to an eighth of the axis: a surface changes
// fastest near the edge of the picture, where it may end or the light falls off.
inline std::vector<int> graded_cuts(int length) {
  std::vector<int> cuts{length / 2};
  for (int at = 0; at < length / 2; at += std::clamp((at + 1) / 2, 1, std::max(1, length / 8))) {
    cuts.insert(cuts.end(), {at, length - at});
  }
  cuts.insert(cuts.end(), {0, length});
  std::ranges::sort(cuts);
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
  return cuts;
}

inline std::vector<Zone> zones_of(std::string_view form, int height, int width) {
  const auto cut = [&](int length) {
    if (form == "zones") return graded_cuts(length);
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
