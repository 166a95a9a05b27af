// Where to put a threshold, given the scores of held-out good images.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

// The value that a new score from the same source exceeds with probability `rate`. The k-th largest of n scores is
// exceeded with probability k / (n + 1). Beyond the largest, the tail is taken to fall exponentially, on the scale of
// the upper half's mean excess; a handful of scores says little of that scale, so a tenth of their median has a vote.
inline double exceeded_at_rate(std::vector<double> scores, double rate) {
  std::ranges::sort(scores, std::greater<>());
  const double rank = std::min(rate * static_cast<double>(scores.size() + 1), static_cast<double>(scores.size()));
  if (rank >= 1) {
    const auto above = static_cast<std::size_t>(rank);
    return std::lerp(scores[above - 1], scores[std::min(above, scores.size() - 1)], rank - std::floor(rank));
  }
  // Two images are held out against each other, which is one measurement.
  const std::size_t half = scores.size() == 2 ? 0 : scores.size() / 2;
  double excess = scores[half] / 10;
  for (std::size_t i = 0; i < half; ++i) excess += scores[i] - scores[half];
  return scores[0] - excess / static_cast<double>(half + 1) * std::log(rank);
}
