// Chooses the ridge with the least leave-one-out error.
#pragma once

#include "inverse.hpp"
#include "leave_out.hpp"
#include "settings.hpp"

#include <numeric>

namespace engram::olam {

constexpr Index ridge_sample = 1000;

// Up to `ridge_sample` rows, in whole classes or equal parts of them, so that each row keeps some of its own kind.
inline Rows rows_for_ridge(const Batch& batch, bool classifies) {
  Rows rows;
  if (!classifies) {
    rows.resize(std::min(batch.size(), ridge_sample));
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
  }
  const std::vector<Rows> classes = groups_of(batch.labels());
  const Index each =
      batch.size() <= ridge_sample ? ridge_sample : std::max<Index>(ridge_sample / std::ssize(classes), 10);
  for (const Rows& members : classes) {
    const Index count = std::min({each, std::ssize(members), ridge_sample - std::ssize(rows)});
    if (members.size() > 1) rows.insert(rows.end(), members.begin(), members.begin() + count);
  }
  return rows;
}

// `gram` and `responses` are the whole batch's. The search walks downhill in factors of 4, from 1/256 of the
// mean diagonal.
inline double choose_ridge(const Matrix& gram, const Matrix& responses, const Batch& batch, const Settings& settings) {
  if (settings.rank > 0) return 0;
  const int unit = gram.diagonal().mean() > 0 ? static_cast<int>(std::lround(std::log2(gram.diagonal().mean()))) : 0;
  const auto ridge_at = [&](int step) { return std::ldexp(1.0, unit + 2 * step); };
  constexpr int lowest = -5;
  constexpr int highest = 3;
  int step = -4;

  const Rows rows = rows_for_ridge(batch, settings.classifies());
  std::vector<Index> ids;
  for (const Index row : rows) ids.push_back(batch.ids()[row]);
  const std::vector<Rows> images = groups_of(ids);
  if (images.size() < 2) return ridge_at(step);

  const Matrix part = gram(rows, rows);
  const Matrix wanted = responses(rows, all);
  std::vector<double> packed(triangle(part.rows()));
  const auto error_at = [&](int trial) {
    invert(part, ridge_at(trial), 0, settings.center, packed);
    const Symmetric inverse(packed);
    const LeaveOut leave_out{inverse.times(wanted), [&](const Rows& group) { return inverse.block(group); }};
    return (leave_out.answers(wanted, images) - wanted).squaredNorm();
  };

  double least = error_at(step);
  for (const int direction : {1, -1}) {
    const int start = step;
    while (step + direction >= lowest && step + direction <= highest) {
      const double error = error_at(step + direction);
      if (error >= least) break;
      least = error;
      step += direction;
    }
    if (step != start) break;
  }
  return ridge_at(step);
}

}  // namespace engram::olam
