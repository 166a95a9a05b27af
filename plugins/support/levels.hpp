// From stored values to the levels of a picture that is to be looked at.
#pragma once

#include <engram/sdk/sample.hpp>

#include <algorithm>
#include <limits>

namespace engram::support {

// The stored values to show as black and white. A 16-bit file is taken to use as many bits as its brightest pixel.
inline std::pair<float, float> display_range(const Sample& sample) {
  const Array image = sample.image();
  if (const Array range = sample.find("range")) return {range.number(0), range.number(1)};
  if (image.type() != Type::u16) return {0, white_of(image.type())};
  const int brightest = std::ranges::max(image.values<std::uint16_t>());
  int white = 255;
  while (white < brightest) white = 2 * white + 1;
  return {0, white};
}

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

// The sample's image as RGB bytes, to draw on.
inline std::vector<std::uint8_t> displayed_rgb(const Sample& sample) {
  const Array image = sample.image();
  std::vector<std::uint8_t> rgb = levels_of<std::uint8_t>(image, display_range(sample));
  if (image.channels() == 1) {
    rgb.resize(3 * rgb.size());
    for (Index i = image.size() - 1; i >= 0; --i) rgb[3 * i] = rgb[3 * i + 1] = rgb[3 * i + 2] = rgb[i];
  }
  return rgb;
}

}  // namespace engram::support
