#pragma once

#include <engram/numerics.hpp>

namespace engram::completion {

// Solves with a well-conditioned positive definite matrix. It is factorised in double precision, and then applied in
// single-precision products, which are several times as fast as the triangular solves they stand for.
class FloatCholesky {
 public:
  FloatCholesky() = default;
  explicit FloatCholesky(Matrix matrix) {
    if (!cholesky(matrix)) throw Error("the stored images give no estimate for this mask");
    blocks_ = matrix.cast<float>();
    for (Index first = 0; first < matrix.rows(); first += block) {
      const Index size = std::min(block, matrix.rows() - first);
      Matrix inverse = Matrix::Identity(size, size);
      solve_triangular(matrix.block(first, first, size, size), inverse);
      blocks_.block(first, first, size, size) = inverse.cast<float>();
    }
  }

  // B -> (L Lᵀ)⁻¹ B, by forward and back substitution on blocks of rows.
  void solve(MatrixOf<float>& right) const {
    const Index n = blocks_.rows();
    const auto substitute = [&](const View& triangle, Index first, Index solved_first, Index solved_count) {
      const Index size = std::min(block, n - first);
      MatrixOf<float> rest = right.middleRows(first, size);
      multiply(triangle.block(first, solved_first, size, solved_count),
               View(right).middle_rows(solved_first, solved_count), rest, -1, 1);
      multiply(triangle.block(first, first, size, size), rest, right.middleRows(first, size));
    };
    for (Index first = 0; first < n; first += block) substitute(blocks_, first, 0, first);
    for (Index first = (n - 1) / block * block, end = n; first >= 0; end = first, first -= block) {
      substitute(View(blocks_).t(), first, end % n, n - end);
    }
  }

 private:
  static constexpr Index block = 192;
  MatrixOf<float> blocks_;  // L, with each block on the diagonal replaced by its inverse
};

}  // namespace engram::completion
