#pragma once

#include <engram/array.hpp>

#include <algorithm>
#include <limits>

namespace engram {

// An array's stored values from `range.first` to `range.second`, stretched over all the levels of an unsigned type.
template <class Level>
std::vector<Level> levels_of(const Array& array, std::pair<float, float> range) {
  constexpr float top = std::numeric_limits<Level>::max();
  const float gain = top / std::max(range.second - range.first, 1e-30F);
  std::vector<Level> levels(array.size());
  with_element(array.type(), [&]<class T>(T) {
    std::transform(
        static_cast<const T*>(array.data()), static_cast<const T*>(array.data()) + array.size(), levels.begin(),
        [&](T value) {
          return static_cast<Level>(std::clamp((static_cast<float>(value) - range.first) * gain + 0.5F, 0.0F, top));
        });
  });
  return levels;
}

}  // namespace engram
