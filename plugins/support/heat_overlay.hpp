// An image with its novelty drawn over it. Colours depend only on the model's threshold, so a good part looks calm.
#pragma once

#include "support/levels.hpp"

namespace engram::support {

// Blends yellow, turning to red, into `rgb` where the map nears and passes the threshold.
inline void draw_heat(std::span<std::uint8_t> rgb, std::span<const float> map, float threshold) {
  constexpr float first_tint = 0.8F;
  for (std::size_t i = 0; i < map.size(); ++i) {
    if (map[i] <= first_tint * threshold) continue;
    const float heat = std::min(map[i] / threshold - first_tint, 1.0F);
    const float opacity = std::min(1.5F * heat, 0.5F);
    const std::array<float, 3> colour{255, 220 * (1 - heat), 0};
    for (std::size_t c = 0; c < 3; ++c) {
      rgb[3 * i + c] =
          static_cast<std::uint8_t>(opacity * colour[c] + (1 - opacity) * static_cast<float>(rgb[3 * i + c]));
    }
  }
}

inline void draw_outline(std::span<std::uint8_t> rgb, const Array& found) {
  const Index height = found.height();
  const Index width = found.width();
  const Index line = 1 + std::max(height, width) / 400;
  const auto inside = found.values<std::uint8_t>();
  for (Index y = 0; y < height; ++y) {
    for (Index x = 0, i = y * width; x < width; ++x, ++i) {
      if (inside[i] == 0) continue;
      if (x < line || y < line || x + line >= width || y + line >= height || inside[i - line] == 0 ||
          inside[i + line] == 0 || inside[i - line * width] == 0 || inside[i + line * width] == 0) {
        std::ranges::copy(std::array<std::uint8_t, 3>{255, 0, 0}, rgb.subspan(3 * i).begin());
      }
    }
  }
}

// RGB bytes at the image's size, from a sample that has been through the `score` transform.
inline std::vector<std::uint8_t> heat_overlay(const Sample& sample) {
  std::vector<std::uint8_t> rgb = displayed_rgb(sample);
  draw_heat(rgb, sample.get("map").values<float>(), static_cast<float>(sample.get("map_threshold").number()));
  draw_outline(rgb, sample.get("found"));
  return rgb;
}

}  // namespace engram::support
