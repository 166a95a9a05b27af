// Symmetric matrices stored as their lower triangle, row after row, which halves the largest arrays of a model.
#pragma once

#include <engram/numerics.hpp>

#include <cmath>

namespace engram::olam {

constexpr Index triangle(Index side) { return side * (side + 1) / 2; }

class Symmetric {
 public:
  explicit Symmetric(std::span<const double> lower)
      : lower_(lower.data()), side_(static_cast<Index>(std::sqrt(2 * lower.size()))) {}

  Index side() const { return side_; }
  double operator()(Index i, Index j) const { return i >= j ? lower_[triangle(i) + j] : lower_[triangle(j) + i]; }
  // Up to and including the diagonal.
  Eigen::Map<const RowOf<double>> row(Index i) const { return {lower_ + triangle(i), i + 1}; }

  Matrix block(std::span<const Index> rows) const {
    return Matrix::NullaryExpr(std::ssize(rows), std::ssize(rows),
                               [&](Index i, Index j) { return (*this)(rows[i], rows[j]); });
  }
  Matrix whole() const { return Matrix::NullaryExpr(side_, side_, *this); }

  // S B = L B + Lᵀ B, where L is the lower triangle with half the diagonal.
  Matrix times(const Matrix& right) const {
    Matrix result = Matrix::Zero(side_, right.cols());
    Matrix buffer(std::min(band, side_), side_);
    for (Index first = 0; first < side_; first += band) {
      const Index count = std::min(band, side_ - first);
      const Index end = first + count;
      auto lower = buffer.topLeftCorner(count, end);
      lower.rightCols(count).setZero();
      for (Index i = first; i < end; ++i) {
        lower.row(i - first).head(i + 1) = row(i);
        lower(i - first, i) /= 2;
      }
      multiply(lower, right.topRows(end), result.middleRows(first, count), 1, 1);
      multiply(View(lower).t(), right.middleRows(first, count), result.topRows(end), 1, 1);
    }
    return result;
  }

  // The product with one-hot tags, which is a sum over each class.
  Matrix times_tags(std::span<const std::int32_t> labels, Index classes) const {
    Matrix left = Matrix::Zero(side_, classes);
    Matrix below = Matrix::Zero(classes, side_);
    for (Index i = 0; i < side_; ++i) {
      const auto values = row(i);
      for (Index j = 0; j <= i; ++j) left(i, labels[j]) += values(j);
      below.row(labels[i]).head(i) += values.head(i);
    }
    left += below.transpose();
    return left;
  }

  static constexpr Index band = 128;  // rows that are unpacked at a time

 private:
  const double* lower_;
  Index side_;
};

inline void pack(const Matrix& whole, std::span<double> lower) {
  parallel_for(whole.rows(), [&](Index i) { std::copy_n(whole.row(i).data(), i + 1, &lower[triangle(i)]); });
}

// Packs Aᵀ B, which must be symmetric.
inline void pack_product(const Eigen::Ref<const Matrix>& a, const Eigen::Ref<const Matrix>& b,
                         std::span<double> lower) {
  const Index side = a.cols();
  if (a.rows() == 0) return;
  constexpr Index band = Symmetric::band;
  const Index bands = (side + band - 1) / band;
  parallel_for(bands, [&](Index turn) {
    const Index first = (bands - 1 - turn) * band;  // the longest first
    const Index count = std::min(band, side - first);
    // An inverse Cholesky factor is triangular, and its zeros are two thirds of the work.
    Index top = 0;
    while (top + 1 < a.rows() && a.row(top).segment(first, count).isZero(0)) ++top;
    Matrix tile(count, 3 * band);
    for (Index left = 0; left < first + count; left += tile.cols()) {
      const Index width = std::min(tile.cols(), first + count - left);
      multiply(View(a.block(top, first, a.rows() - top, count)).t(), b.block(top, left, b.rows() - top, width),
               tile.leftCols(width));
      for (Index i = 0; i < count; ++i) {
        std::copy_n(tile.row(i).data(), std::min(width, first + i + 1 - left), &lower[triangle(first + i) + left]);
      }
    }
  });
}

}  // namespace engram::olam
