// Tells ink from paper, whichever is darker.
#pragma once

#include "support/plane.hpp"

#include <Eigen/Core>

#include <cmath>

namespace engram::glyph {

using support::Plane;

template <class T>
std::vector<T> border_of(const T* pixels, Index width, Index height) {
  std::vector<T> border(pixels, pixels + width);
  border.reserve(2 * (width + height));
  for (Index y = 1; y < height; ++y) {
    border.push_back(pixels[y * width]);
    border.push_back(pixels[y * width + width - 1]);
  }
  const T* last = pixels + (height - 1) * width;
  if (width > 2) border.insert(border.end(), last + 1, last + width - 1);
  return border;
}

inline std::pair<float, float> extremes_of(const Plane& picture) {
  const Eigen::Map<const Eigen::ArrayXf> values(picture.pixels.data(), std::ssize(picture.pixels));
  return {values.minCoeff(), values.maxCoeff()};
}

// Reorders the values.
inline float median(std::vector<float>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// The mean of the fullest bin of the histogram, among the shades that paper may have.
inline float commonest(const std::vector<float>& pixels, float lowest, float range, std::string_view ink) {
  constexpr int bins = 64;
  std::array<int, bins + 1> counts{};
  std::array<double, bins + 1> sums{};
  for (const float value : pixels) {
    const auto bin = static_cast<int>((value - lowest) / range * bins);
    ++counts[bin];
    sums[bin] += value;
  }
  const auto fullest = std::max_element(counts.begin() + (ink == "dark" ? bins / 2 : 0),
                                        counts.end() - (ink == "light" ? bins / 2 : 0)) -
                       counts.begin();
  return static_cast<float>(sums[fullest] / counts[fullest]);
}

// The area of the smallest box that holds the known pixels.
inline Index known_extent(std::span<const std::uint8_t> mask, Index width) {
  const auto first = std::ranges::find(mask, 0) - mask.begin();
  Index last = first;
  Index left = width;
  Index right = 0;
  for (Index i = first; i < std::ssize(mask); ++i) {
    if (mask[i] != 0) continue;
    last = i;
    left = std::min(left, i % width);
    right = std::max(right, i % width);
  }
  return (last / width - first / width + 1) * (right - left + 1);
}

// Missing pixels hold no ink. Where they surround the glyph, as transparency does, they are all the paper there is.
// But a rectangle of two shades has its own paper: a soft edge alone spans half of white at most.
inline void fill_missing(Plane& picture, std::span<const std::uint8_t> mask) {
  std::vector<float> known;
  for (std::size_t i = 0; i < mask.size(); ++i) {
    if (mask[i] == 0) known.push_back(picture.pixels[i]);
  }
  if (known.empty()) throw Error("every pixel is missing");
  const auto [darkest, lightest] = std::ranges::minmax(known);
  const bool has_paper = lightest - darkest > 0.5F && known_extent(mask, picture.width) == std::ssize(known);
  const auto border = border_of(mask.data(), picture.width, picture.height);
  float paper = median(known);
  if (!has_paper && 2 * std::ranges::count(border, 0) < std::ssize(border)) paper = paper < 0.5F ? 1 : 0;
  for (std::size_t i = 0; i < mask.size(); ++i) {
    if (mask[i] != 0) picture.pixels[i] = paper;
  }
}

// Makes paper 0 and the strongest ink 1. A blank picture becomes all 0. `shade` is the ink's: dark, light or either.
inline void extract_ink(Plane& picture, std::string_view shade) {
  const auto [lowest, highest] = extremes_of(picture);
  const float range = highest - lowest;
  if (range == 0 || !std::isfinite(range)) {
    std::ranges::fill(picture.pixels, 0);
    return;
  }

  // A plain border is paper. A glyph cropped tightly has none, and paper is then the commonest shade that is not ink.
  std::vector<float> border = border_of(picture.pixels.data(), picture.width, picture.height);
  float paper = median(border);
  const auto stray = std::ranges::count_if(border, [&](float value) { return std::abs(value - paper) > range / 4; });
  const bool plain = 10 * stray <= std::ssize(border) && shade != (paper - lowest < range / 2 ? "dark" : "light");
  if (!plain) paper = commonest(picture.pixels, lowest, range, shade);

  const float ink = highest - paper >= paper - lowest ? highest - paper : lowest - paper;
  float grain = 0;  // of the paper: noise and uneven light, as a share of the ink's contrast
  if (plain) {
    for (float& value : border) value = std::abs(value - paper);
    grain = std::min(4 * median(border) / std::abs(ink), 0.5F);
  }
  const float gain = 1 / (ink * (1 - grain));
  const float zero = paper + grain * ink;
  for (float& value : picture.pixels) value = std::max((value - zero) * gain, 0.0F);
}

}  // namespace engram::glyph
