// The shared numerics. They run in the host, on its threads and its tuned BLAS. Patterns are rows.
#pragma once

#include <engram/sdk/host.hpp>
#include <engram/view.hpp>

#include <Eigen/Core>

namespace engram {

template <class T>
using MatrixOf = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <class T>
using RowOf = Eigen::Matrix<T, 1, Eigen::Dynamic>;
template <class T>
using MapOf = Eigen::Map<MatrixOf<T>>;
template <class T>
using ConstMapOf = Eigen::Map<const MatrixOf<T>>;
using Matrix = MatrixOf<double>;

// An array as it is stored, one row per item.
template <class T>
ConstMapOf<T> map_of(const Array& array) {
  return {array.values<T>().data(), array.rows(), array.cols()};
}

// A copy of an array of any type, with white as 1.
template <class T>
MatrixOf<T> matrix_of(const Array& array) {
  MatrixOf<T> copy(array.rows(), array.cols());
  array.copy_to(copy.data());
  return copy;
}

// c = alpha a b + beta c, at the precision of c (f32 or f64). Two 8-bit operands are multiplied exactly, and fastest.
// a aᵀ and aᵀ a take half the time; c must then be symmetric, unless beta is 0.
inline void multiply(const View& a, const View& b, const View& c, double alpha = 1, double beta = 0) {
  detail::check(detail::host->multiply(&a.raw(), &b.raw(), &c.raw(), alpha, beta));
}

template <class T = double>
MatrixOf<T> product(const View& a, const View& b) {
  MatrixOf<T> c(a.rows(), b.cols());
  multiply(a, b, c);
  return c;
}

// The inner products of the rows: a aᵀ.
inline Matrix gram(const View& a) { return product(a, a.t()); }

// Replaces G (f64) by the lower triangle L with L Lᵀ = G. False, with G spoilt, unless G is positive definite.
[[nodiscard]] inline bool cholesky(const View& gram) {
  std::int32_t definite = 0;
  detail::check(detail::host->cholesky(&gram.raw(), &definite));
  return definite != 0;
}

// Replaces B by L⁻¹ B; pass View(lower).t() for L⁻ᵀ B. Both are f64.
inline void solve_triangular(const View& lower, const View& right) {
  detail::check(detail::host->solve_triangular(&lower.raw(), &right.raw()));
}

struct Spectrum {
  RowOf<double> values;  // largest first
  Matrix vectors;        // one a row
};

// The `count` largest eigenvalues of a symmetric matrix.
inline Spectrum eigenvectors(Matrix gram, Index count) {  // NOLINT(performance-*): the copy is overwritten
  count = std::min<Index>(count, gram.rows());
  Spectrum spectrum{RowOf<double>(count), Matrix(count, gram.cols())};
  detail::check(detail::host->eigenvectors(&View(gram).raw(), &View(spectrum.vectors).raw(), spectrum.values.data()));
  return spectrum;
}

// Replaces the first r rows of a Gram matrix G (f64) by W with Wᵀ W = (G + ridge I)⁺, the Moore-Penrose inverse, and
// returns r: the numerical rank, or `rank` if that is positive and smaller, in which case W keeps G's leading
// eigenvectors. For G = A Aᵀ and no ridge, the rows of W A are an orthonormal basis of A's rows.
inline Index whiten_in_place(const View& gram, double ridge = 0, Index rank = 0) {
  detail::check(detail::host->whiten(&gram.raw(), ridge, &rank));
  return rank;
}

inline Matrix whiten(Matrix gram, double ridge = 0, Index rank = 0) {
  gram.conservativeResize(whiten_in_place(gram, ridge, rank), Eigen::NoChange);
  return gram;
}

// (G + ridge I)⁺ B, from W = whiten(G, ridge).
inline Matrix solve_whitened(const View& whitener, const View& right) {
  return product(whitener.t(), product(whitener, right));
}

// The smallest M that minimises |keys M - responses|² + ridge |M|², in primal or dual form, whichever is smaller.
inline Matrix least_squares(const View& keys, const View& responses, double ridge = 0, Index rank = 0) {
  if (keys.rows() < keys.cols()) return product(keys.t(), solve_whitened(whiten(gram(keys), ridge, rank), responses));
  return solve_whitened(whiten(gram(keys.t()), ridge, rank), product(keys.t(), responses));
}

}  // namespace engram
