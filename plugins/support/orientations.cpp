#include "support/orientations.hpp"

#include <cmath>

namespace engram::support {
namespace {

// Linear interpolation between cell centres, along one axis. Cells 0 and count + 1 lie outside and are discarded.
struct Tents {
  std::vector<int> cell;    // for each pixel, the first of its two cells
  std::vector<float> next;  // and the second one's share
  std::vector<float> area;  // for each cell, the sum of its shares

  Tents(int pixels, int count) : cell(pixels), next(pixels), area(count + 2) {
    const float step = static_cast<float>(count) / static_cast<float>(pixels);
    for (int i = 0; i < pixels; ++i) {
      const float at = (static_cast<float>(i) + 0.5F) * step + 0.5F;
      cell[i] = static_cast<int>(at);
      next[i] = at - static_cast<float>(cell[i]);
      area[cell[i]] += 1 - next[i];
      area[cell[i] + 1] += next[i];
    }
  }
};

ENGRAM_SIMD void split_directions(const float* __restrict across, const float* __restrict down, Index count,
                                  float contrast, float* __restrict out) {
  for (Index i = 0; i < count; ++i, out += directions) {
    const float gain = 1 / (std::sqrt(across[i] * across[i] + down[i] * down[i]) + contrast);
    const auto parts = split_gradient(across[i] * gain, down[i] * gain);
    for (int d = 0; d < directions; ++d) out[d] = parts[d];
  }
}

// Shares `count` values between two consecutive runs of that length.
inline void share(const float* __restrict values, Index count, float next, float* __restrict sums) {
  for (Index i = 0; i < count; ++i) sums[i] += (1 - next) * values[i];
  for (Index i = 0; i < count; ++i) sums[count + i] += next * values[i];
}

ENGRAM_SIMD void share_row(const float* values, Index count, float next, float* sums) {
  share(values, count, next, sums);
}

ENGRAM_SIMD void share_pixels(const float* values, const Tents& tents, float* sums) {
  for (Index x = 0; x < std::ssize(tents.cell); ++x) {
    share(values + x * directions, directions, tents.next[x], sums + Index{tents.cell[x]} * directions);
  }
}

}  // namespace

std::vector<float> orientation_histograms(const Plane& across, const Plane& down, int columns, int rows,
                                          float contrast) {
  if (columns > across.width || rows > across.height) throw Error("the pattern has fewer pixels than cells");
  const Tents horizontal(across.width, columns);
  const Tents vertical(across.height, rows);

  const Index length = Index{across.width} * directions;
  std::vector<float> line(length);
  std::vector<float> bands((rows + 2) * length);
  for (int y = 0; y < across.height; ++y) {
    split_directions(across.row(y), down.row(y), across.width, contrast, line.data());
    share_row(line.data(), length, vertical.next[y], &bands[vertical.cell[y] * length]);
  }

  std::vector<float> histograms(Index{rows} * columns * directions);
  float* out = histograms.data();
  for (int row = 1; row <= rows; ++row) {
    line.assign(Index{columns + 2} * directions, 0);
    share_pixels(&bands[row * length], horizontal, line.data());
    for (Index column = 1; column <= columns; ++column) {
      const float scale = 1 / (vertical.area[row] * horizontal.area[column]);
      for (int d = 0; d < directions; ++d) *out++ = std::sqrt(line[column * directions + d] * scale);
    }
  }
  return histograms;
}

}  // namespace engram::support
