// What the memory would answer to some of its patterns, had it not stored them: in closed form, without retraining.
#pragma once

#include <engram/memory.hpp>

#include <algorithm>
#include <functional>
#include <map>

namespace engram::olam {

using Rows = std::vector<Index>;
using Eigen::indexing::all;

// The rows that share each value, in order of value.
template <class Values>
std::vector<Rows> groups_of(const Values& values) {
  std::map<Index, Rows> rows;
  for (Index i = 0; i < std::ssize(values); ++i) rows[values[i]].push_back(i);
  std::vector<Rows> groups;
  groups.reserve(rows.size());
  for (auto& [value, group] : rows) groups.push_back(std::move(group));
  return groups;
}

// For the rows S, the answers are Y_S - (I - H)_SS⁻¹ E_S, with the hat matrix H and the errors E = (I - H) Y.
// Any common factor of I - H and E cancels: in the dual form they are the inverse Gram matrix and the weights.
struct LeaveOut {
  Matrix errors;
  std::function<Matrix(const Rows&)> block;  // of I - H

  // Leaves out each group in turn.
  Matrix answers(Matrix responses, const std::vector<Rows>& groups) const {
    for (const Rows& rows : groups) {
      Matrix weight = block(rows);
      if (rows.size() > 1) {
        responses(rows, all) -= solve_whitened(whiten(std::move(weight)), Matrix(errors(rows, all)));
      } else if (weight(0, 0) > 1e-12) {
        responses.row(rows[0]) -= errors.row(rows[0]) / weight(0, 0);
      } else {
        responses.row(rows[0]).setZero();  // nothing else in the memory bears on this pattern
      }
    }
    return responses;
  }
};

// The rows whose class has another image, not just a copy. Leaving out any other row says nothing about the memory.
inline Rows rows_with_company(const Batch& batch) {
  const auto ids = batch.ids();
  Rows found;
  for (const Rows& rows : groups_of(batch.labels())) {
    const auto differs = [&](Index row) { return ids[row] != ids[rows.front()]; };
    if (std::ranges::any_of(rows, differs)) found.insert(found.end(), rows.begin(), rows.end());
  }
  return found;
}

}  // namespace engram::olam
