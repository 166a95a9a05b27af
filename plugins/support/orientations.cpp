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

// Shares a row's edges between two consecutive bands. A band has one run of `count` sums for each direction.
ENGRAM_SIMD void share_row(const float* across, const float* down, Index count, float contrast, float next,
                           float* bands) {
#pragma GCC ivdep
  for (Index x = 0; x < count; ++x) {
    const float gain = 1 / (std::sqrt(across[x] * across[x] + down[x] * down[x]) + contrast);
    const auto parts = split_gradient(across[x] * gain, down[x] * gain);
    for (Index d = 0; d < directions; ++d) {
      bands[d * count + x] += (1 - next) * parts[d];
      bands[(directions + d) * count + x] += next * parts[d];
    }
  }
}

// Shares each column of a band between two consecutive cells.
ENGRAM_SIMD void share_columns(const float* __restrict band, const Tents& tents, float* __restrict pixels,
                               float* __restrict cells) {
  const Index count = std::ssize(tents.cell);
  for (Index x = 0; x < count; ++x) {
    for (Index d = 0; d < directions; ++d) pixels[x * directions + d] = band[d * count + x];
  }
  for (Index x = 0; x < count;) {
    // The sums of a run stay in registers.
    const Index cell = tents.cell[x];
    std::array<float, directions> whole{};
    std::array<float, directions> passed_on{};
    for (; x < count && tents.cell[x] == cell; ++x, pixels += directions) {
#pragma GCC unroll 1
      for (Index d = 0; d < directions; ++d) {
        whole[d] += (1 - tents.next[x]) * pixels[d];
        passed_on[d] += tents.next[x] * pixels[d];
      }
    }
    for (Index d = 0; d < directions; ++d) cells[cell * directions + d] += whole[d];
    for (Index d = 0; d < directions; ++d) cells[(cell + 1) * directions + d] = passed_on[d];
  }
}

}  // namespace

std::vector<float> orientation_histograms(const Plane& across, const Plane& down, int columns, int rows,
                                          float contrast) {
  if (columns > across.width || rows > across.height) throw Error("the pattern has fewer pixels than cells");
  const Tents horizontal(across.width, columns);
  const Tents vertical(across.height, rows);

  const Index length = Index{across.width} * directions;
  std::vector<float> bands((rows + 2) * length);
  for (int y = 0; y < across.height; ++y) {
    share_row(across.row(y), down.row(y), across.width, contrast, vertical.next[y], &bands[vertical.cell[y] * length]);
  }

  std::vector<float> histograms(Index{rows} * columns * directions);
  std::vector<float> pixels(length);
  std::vector<float> line;
  float* out = histograms.data();
  for (int row = 1; row <= rows; ++row) {
    line.assign(Index{columns + 2} * directions, 0);
    share_columns(&bands[row * length], horizontal, pixels.data(), line.data());
    for (Index column = 1; column <= columns; ++column) {
      const float scale = 1 / (vertical.area[row] * horizontal.area[column]);
      for (int d = 0; d < directions; ++d) *out++ = std::sqrt(line[column * directions + d] * scale);
    }
  }
  return histograms;
}

}  // namespace engram::support
