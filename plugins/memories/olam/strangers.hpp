// Tells known classes from strangers. A known image recalls one tag; a stranger recalls a little of many.
#pragma once

#include "leave_out.hpp"

#include <cmath>

namespace engram::olam {

// The cosine between the scores and each class's tag, which dim light does not lower. Among few classes even a
// stranger recalls mainly one, so there the score's distance from 1 counts as well.
inline Eigen::ArrayXd familiarity(const RowOf<double>& scores) {
  const Eigen::ArrayXd own = scores.transpose().array().max(1e-9);
  const Eigen::ArrayXd others = (scores.squaredNorm() - own.square()).max(0);
  return (1 + others / own.square() + 12 / std::pow(scores.size(), 2) * (1 - own).square()).rsqrt();
}

// The familiarity of a typical stranger, and that at which an image is taken as known.
struct Border {
  double stranger;
  double known;

  // 1/2 at the border, and 2% for a typical stranger, whatever the number of classes.
  Matrix confidences(const Matrix& scores) const {
    Matrix result(scores.rows(), scores.cols());
    for (Index i = 0; i < scores.rows(); ++i) {
      result.row(i) = (1 + (4 * (known - familiarity(scores.row(i))) / (known - stranger)).exp()).inverse().transpose();
    }
    return result;
  }
};

// `as_strangers` answers each pattern without its class, and `as_known` without its image, which counts for the
// rows `judged`.
inline Border find_border(const Matrix& as_strangers, const Matrix& as_known, const Rows& judged) {
  Eigen::ArrayXd known(judged.size());
  for (Index i = 0; i < known.size(); ++i) known(i) = familiarity(as_known.row(judged[i])).maxCoeff();

  // One class has nobody to play the stranger, who is then taken to score about 0.6.
  const Index classes = as_strangers.cols();
  if (classes == 1) {
    constexpr double stranger = 0.58;
    return {stranger, stranger + (known.size() > 0 ? std::max(0.6 * (known.mean() - stranger), 0.1) : 0.1)};
  }

  Eigen::ArrayXd strangers(as_strangers.rows());
  for (Index i = 0; i < strangers.size(); ++i) strangers(i) = familiarity(as_strangers.row(i)).maxCoeff();
  // Two or three classes tell little about strangers at large, so the estimate leans on what is usual for faces.
  const double lean = 3 / std::pow(classes, 2);
  const double mean = std::min(std::lerp(strangers.mean(), 0.77, lean), 0.95);
  const double spread = std::sqrt((strangers - strangers.mean()).square().mean()) + 0.1 / static_cast<double>(classes);

  // Half way from strangers to known images, but between 1.5 and 3 deviations above the strangers.
  const double typical_known = known.size() > 0 ? known.mean() : 0.85;
  const double gap = std::clamp((typical_known - mean) / 2, 1.5 * spread, 3 * spread);
  return {mean, mean + std::min(gap, 0.55 * (1 - mean))};
}

}  // namespace engram::olam
