// The inverse of the patterns' Gram matrix: made afresh, or brought up to date.
#pragma once

#include "symmetric.hpp"

namespace engram::olam {

// Packs (G + ridge I)⁺, and returns whether it is a true inverse. With `center`, G is first made that of the centred
// patterns, and the result ignores what all responses have in common.
inline bool invert(Matrix gram, double ridge, Index rank, bool center, std::span<double> inverse) {
  if (center) {
    const RowOf<double> means = gram.colwise().mean();
    // Centring makes the constant vector a null direction. Lifting it keeps rounding errors out of the inverse.
    const double lift = rank == 0 ? gram.diagonal().mean() / static_cast<double>(gram.rows()) : 0;
    gram.rowwise() -= means;
    gram.colwise() -= (means.transpose().array() - means.mean() - lift).matrix();
  }
  auto whitener = gram.topRows(whiten_in_place(gram, ridge, rank));
  if (center) whitener.colwise() -= whitener.rowwise().mean().eval();
  std::ranges::fill(inverse, 0);
  pack_product(whitener, whitener, inverse);
  return whitener.rows() == gram.rows();
}

// The inverse after patterns have left and joined, in time proportional to their number. `old_rows` has each pattern's
// row in `old`, or -1, and `joined` has the new patterns' rows of G + ridge I.
//
// Removing the rows R from an inverse P leaves P - VᵀV, with V = P_RR^(-1/2) P_R. Adding the rows B, whose own block is
// D, gives P + EᵀE, with E = (D - B P Bᵀ)^(-1/2) [-B P, I].
inline void update_inverse(const Symmetric& old, std::span<const Index> old_rows, const Matrix& joined,
                           std::span<double> inverse) {
  const Index count = std::ssize(old_rows);
  std::vector<Index> added;
  std::vector<bool> stays(old.side());
  for (Index i = 0; i < count; ++i) {
    if (old_rows[i] < 0)
      added.push_back(i);
    else
      stays[old_rows[i]] = true;
  }
  std::vector<Index> removed;
  for (Index row = 0; row < old.side(); ++row) {
    if (!stays[row]) removed.push_back(row);
  }

  Matrix steps(std::ssize(removed) + std::ssize(added), count);
  auto v = steps.topRows(std::ssize(removed));
  auto e = steps.bottomRows(std::ssize(added));
  const auto divide_by_root = [](const View& block, const View& rows) {
    if (!cholesky(block)) throw Error("the patterns are too alike for so small a ridge. Train with a larger one");
    solve_triangular(block, rows);
  };
  if (!removed.empty()) {
    v = Matrix::NullaryExpr(v.rows(), count,
                            [&](Index r, Index i) { return old_rows[i] < 0 ? 0 : old(removed[r], old_rows[i]); });
    divide_by_root(old.block(removed), v);
  }
  if (!added.empty()) {
    Matrix in_old_order = Matrix::Zero(old.side(), e.rows());
    for (Index i = 0; i < count; ++i) {
      if (old_rows[i] >= 0) in_old_order.row(old_rows[i]) = joined.col(i).transpose();
    }
    const Matrix through = old.times(in_old_order);
    e = Matrix::NullaryExpr(e.rows(), count, [&](Index a, Index i) {
      return old_rows[i] < 0 ? static_cast<double>(added[a] == i) : -through(old_rows[i], a);
    });
    if (!removed.empty()) multiply(product(joined, View(v).t()), v, e, 1, 1);
    divide_by_root(product(e, View(joined).t()), e);
  }

  Matrix signed_steps = steps;
  signed_steps.topRows(v.rows()) *= -1;
  pack_product(steps, signed_steps, inverse);
  parallel_for(count, [&](Index i) {
    if (old_rows[i] < 0) return;
    double* row = &inverse[triangle(i)];
    for (Index j = 0; j <= i; ++j) row[j] += old_rows[j] < 0 ? 0 : old(old_rows[i], old_rows[j]);
  });
}

}  // namespace engram::olam
