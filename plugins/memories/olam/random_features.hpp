// Random features: max(0, w x) for the standardised pattern x and fixed random signs w. They stand in for a kernel
// where there are too many patterns for one. They owe nothing to the training set, so their sums add and forget
// exactly.
#pragma once

#include "kernel.hpp"

#include <random>

namespace engram::olam {

// w x has variance 1, so 8 bits reach past four standard deviations.
constexpr float levels_per_deviation = 60;

// The expected squared length of a row of features, with white as 1.
inline double feature_energy(Index count) {
  return static_cast<double>(count) / 2 * std::pow(levels_per_deviation / 255, 2);
}

// Each row has as many +1 as -1 (and one 0 if its length is odd), so that it ignores the pattern's mean.
inline void draw_signs(MapOf<std::int8_t> signs) {
  std::mt19937 random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same in every model
  for (auto row : signs.rowwise()) {
    Index positive = row.size() / 2;
    for (Index left = 2 * positive; left > 0; --left) {
      const auto plus = static_cast<Index>(static_cast<Index>(random() * left >> 32) < positive);
      row(left - 1) = static_cast<std::int8_t>(2 * plus - 1);
      positive -= plus;
    }
  }
}

ENGRAM_SIMD inline void rectify(const float* __restrict sums, float gain, Index count, std::uint8_t* __restrict out) {
  for (Index i = 0; i < count; ++i) {
    const float level = sums[i] * gain + 0.5F;
    const float positive = level > 0 ? level : 0;
    out[i] = static_cast<std::uint8_t>(positive < 255 ? positive : 255);
  }
}

inline MatrixOf<std::uint8_t> random_features(const Array& keys, const Array& signs) {
  constexpr Index chunk = 128;
  const Matrix gains = standardisers(keys);
  MatrixOf<std::uint8_t> features(keys.rows(), signs.rows());
  parallel_for((keys.rows() + chunk - 1) / chunk, [&](Index turn) {
    const Index first = turn * chunk;
    const auto sums =
        product<float>(View(keys).middle_rows(first, std::min(chunk, keys.rows() - first)), View(signs).t());
    for (Index i = 0; i < sums.rows(); ++i) {
      const float gain = levels_per_deviation * static_cast<float>(gains(first + i, 1));
      rectify(sums.row(i).data(), gain, sums.cols(), features.row(first + i).data());
    }
  });
  return features;
}

}  // namespace engram::olam
