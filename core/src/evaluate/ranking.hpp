// How well scores separate defects from good cases, over all thresholds.
#pragma once

#include <engram/array.hpp>

#include <array>
#include <limits>
#include <vector>

namespace engram::host {

// The cases that share one score.
struct Tie {
  double good = 0;
  double defective = 0;
  double regions = 0;  // each defective pixel counts as 1 / (the area of its region)
};

// NaN where there are no cases to define a figure.
struct Ranking {
  static constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

  double auroc = undefined;
  double average_precision = undefined;
  double aupro = undefined;  // mean overlap with each region, averaged over false-positive rates from 0 to 0.3
  double best_dice = undefined;
};

Ranking rank_scores(const std::vector<double>& good, const std::vector<double>& defective);

// Ranks any number of pixels in bounded memory, by counting scores that agree in their first 14 bits as tied.
class PixelRanking {
 public:
  // `truth` is u8 at the map's size and non-zero on defects, or absent for a good image.
  void add(const Array& map, const Array& truth);
  Ranking ranking() const;

 private:
  Tie& tie_of(float score);

  std::array<std::vector<Tie>, 512> octaves_;  // one for each sign and exponent that has occurred
};

}  // namespace engram::host
