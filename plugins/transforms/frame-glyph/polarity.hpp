// Which shade is the ink, in a picture that the glyph fills to its edges.
#pragma once

#include "ink.hpp"

#include <utility>

namespace engram::glyph {

// With a smaller lead than this, the same character in another font may be read the other way.
constexpr double doubt = 0.75;

// The connected pieces of either shade.
struct Pieces {
  int count = 0;
  std::array<int, 2> largest{};  // the area of the largest box around a dark one, and around a light one
};

inline Pieces pieces_of(const std::vector<std::uint8_t>& light, int width, int height) {
  // Inside a frame of visited pixels, every pixel has eight neighbours.
  constexpr std::uint8_t visited = 2;
  const int stride = width + 2;
  std::vector<std::uint8_t> shades(static_cast<std::size_t>(stride) * (height + 2), visited);
  for (Index y = 0; y < height; ++y) std::copy_n(&light[y * width], width, &shades[(y + 1) * stride + 1]);

  Pieces pieces;
  std::vector<std::pair<int, int>> open;
  for (int start = 0; start < std::ssize(shades); ++start) {
    const std::uint8_t shade = std::exchange(shades[start], visited);
    if (shade == visited) continue;
    open.emplace_back(start % stride, start / stride);
    auto [left, top] = open.back();
    auto [right, bottom] = open.back();
    while (!open.empty()) {
      const auto [x, y] = open.back();
      open.pop_back();
      left = std::min(left, x);
      right = std::max(right, x);
      bottom = std::max(bottom, y);
      for (int row = y - 1; row <= y + 1; ++row) {
        for (int column = x - 1; column <= x + 1; ++column) {
          if (shades[row * stride + column] != shade) continue;
          shades[row * stride + column] = visited;
          open.emplace_back(column, row);
        }
      }
    }
    ++pieces.count;
    pieces.largest.at(shade) = std::max(pieces.largest.at(shade), (right - left + 1) * (bottom - top + 1));
  }
  return pieces;
}

// Positive if the ink is light, negative if it is dark, and 0 if there is nothing to decide. Ink tends to be one piece
// that spans the picture, to be the rarer and the less even shade, and to leave the border to the paper.
inline double lead_of_light_ink(const Plane& picture) {
  const auto [lowest, highest] = extremes_of(picture);
  const auto is_light = [middle = (lowest + highest) / 2](float value) { return value > middle; };
  const auto share = [](Index part, Index all) { return static_cast<double>(part) / static_cast<double>(all); };
  const auto excess = [&](Index light, Index all) { return 2 * share(light, all) - 1; };
  const std::vector<float> border = border_of(picture.pixels.data(), picture.width, picture.height);
  const double on_border = excess(std::ranges::count_if(border, is_light), std::ssize(border));
  if (std::abs(on_border) > 0.97) return 0;

  const auto count_within = [&](float low, float high) {
    return std::ranges::count_if(picture.pixels, [=](float value) { return value >= low && value <= high; });
  };
  const Index all = std::ssize(picture.pixels);
  const Index lights = std::ranges::count_if(picture.pixels, is_light);
  const float slight = (highest - lowest) / 64;
  const double more_even = share(count_within(highest - slight, highest), lights) -
                           share(count_within(lowest, lowest + slight), all - lights);
  const double overall = excess(lights, all);
  // The powers make a shade that is nearly everywhere, or nearly all round, count for most.
  const double by_shares =
      -0.8 * overall - 2 * std::pow(overall, 9) - 0.5 * on_border - std::pow(on_border, 3) - 0.5 * more_even;
  if (std::abs(by_shares) > 1 + doubt) return by_shares;  // the pieces count for 1 at most

  constexpr int most_across = 256;
  const int step = (std::max(picture.width, picture.height) + most_across - 1) / most_across;
  const int width = std::max(picture.width / step, 1);
  const int height = std::max(picture.height / step, 1);
  std::vector<std::uint8_t> light(static_cast<std::size_t>(width) * height);
  for (int y = 0; y < height; ++y) {
    const float* line = picture.row(y * step);
    for (Index x = 0; x < width; ++x) light[Index{y} * width + x] = is_light(line[x * step]) ? 1 : 0;
  }
  const auto [count, largest] = pieces_of(light, width, height);
  constexpr int speckled = 24;  // pieces
  return by_shares + (count > speckled ? 0.5 : 1) * (largest[1] - largest[0]) / (width * height);
}

}  // namespace engram::glyph
