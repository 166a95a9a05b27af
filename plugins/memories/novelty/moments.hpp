// The sums that a local filter is made from. They add and subtract, which makes `add` and `forget` exact.
#pragma once

#include <engram/numerics.hpp>

namespace novelty {

using engram::Index;
using engram::Matrix;
using Row = engram::RowOf<double>;

// Σ [x 1]ᵀ [x 1] over vectors x: their products, their sum and their number in one symmetric matrix.
struct Moments {
  Matrix sums;

  static Index packed_size(Index channels) { return (channels + 1) * (channels + 2) / 2; }
  static Moments none(Index channels) { return {Matrix::Zero(channels + 1, channels + 1)}; }
  static Moments of(const Matrix& vectors) {
    if (vectors.rows() == 0) return none(vectors.cols());
    Matrix extended(vectors.rows(), vectors.cols() + 1);
    extended.leftCols(vectors.cols()) = vectors;
    extended.rightCols(1).setOnes();
    return {engram::gram(engram::View(extended).t())};
  }

  // Models hold the lower triangle only.
  static Moments unpack(const double* packed, Index channels) {
    Matrix sums(channels + 1, channels + 1);
    for (Index i = 0; i <= channels; ++i) {
      for (Index j = 0; j <= i; ++j) sums(i, j) = sums(j, i) = *packed++;
    }
    return {std::move(sums)};
  }
  void add_to(double* packed, double weight) const {
    for (Index i = 0; i <= channels(); ++i) {
      for (Index j = 0; j <= i; ++j) *packed++ += weight * sums(i, j);
    }
  }

  Index channels() const { return sums.rows() - 1; }
  double count() const { return sums(channels(), channels()); }
  bool empty() const { return count() < 0.5; }
  double energy() const { return sums.trace() - count(); }
  Row mean() const { return sums.row(channels()).head(channels()) / count(); }
  // Σ (x − origin)ᵀ (x − origin) / count, for an origin that is zero or the mean.
  Matrix covariance(const Row& origin) const {
    Matrix covariance = sums.topLeftCorner(channels(), channels()) / count();
    for (Index i = 0; i < channels(); ++i) covariance.row(i) -= origin[i] * origin;
    return covariance;
  }
};

}  // namespace novelty
