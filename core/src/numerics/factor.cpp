#include "numerics/dense.hpp"
#include "numerics/numerics.hpp"
#include "system/memory.hpp"
#include "system/threads.hpp"

#include <limits>

namespace engram::host::numerics {
namespace {

constexpr Index panel_width = 192;
// Cholesky's pivots do not reveal the rank: rounding can leave a zero one this large, relative to the diagonal.
constexpr double doubtful_pivot = 1e-8;

void require_square(const View& matrix) {
  if (matrix.type() != Type::f64 || matrix.rows() != matrix.cols()) throw Error("expected a square f64 matrix");
}

// What rounding leaves of a zero eigenvalue.
double noise_floor(Index size, double largest) {
  constexpr Index least_size = 64;
  return static_cast<double>(std::max(size, least_size)) * std::numeric_limits<double>::epsilon() * largest;
}

// Reads the lower triangle, and spoils the upper.
bool factor_lower(const View& gram, double least_pivot) {
  const Index n = gram.rows();
  for (Index k = 0; k < n; k += panel_width) {
    const Index width = std::min(panel_width, n - k);
    const Index rest = n - k - width;
    const View corner = gram.block(k, k, width, width);
    if (!blas::cholesky(corner) || !(stored(corner).diagonal().array().square() > least_pivot).all()) return false;
    if (rest == 0) break;
    const View panel = gram.block(k + width, k, rest, width);
    numerics::solve_triangular(corner, panel.t());
    multiply(panel, panel.t(), gram.block(k + width, k + width, rest, rest), -1, 1, Fill::lower);
  }
  return true;
}

// inverse = L⁻¹. A block of its columns is zero above the diagonal, so only the rest is solved for.
void invert_lower(const View& lower, const View& inverse) {
  const Index n = lower.rows();
  parallel_for(tiles_in(n, panel_width), [&](Index task) {
    const Index k = task * panel_width;
    const View columns = inverse.block(k, k, n - k, std::min(panel_width, n - k));
    stored(inverse).block(0, k, k, columns.cols()).setZero();
    stored(columns).setIdentity();
    blas::solve_triangular(lower.block(k, k, n - k, n - k), columns);
  });
}

// With pivoting G = [L1; L2][L1; L2]ᵀ, and the rows of N = [-L2 L1⁻¹, I] span its null space.
// W = [L1⁻¹, 0] gives a generalised inverse; taking the null space out of W's rows gives the Moore-Penrose one.
Index whiten_singular(const View& factor, const View& out) {
  const Index n = factor.rows();
  const double largest = stored(factor).diagonal().maxCoeff();
  if (largest <= 0) return 0;
  std::vector<int> order(n);
  const Index rank = blas::pivoted_cholesky(factor, order, noise_floor(n, largest));

  const View whitener = out.middle_rows(0, rank);
  const View inverse = whitener.block(0, 0, rank, rank);
  invert_lower(factor.block(0, 0, rank, rank), inverse);
  stored(whitener).rightCols(n - rank).setZero();

  Matrix null(n - rank, n);
  multiply(factor.block(rank, 0, n - rank, rank), inverse, null.leftCols(rank), -1, 0, Fill::all);
  null.rightCols(n - rank).setIdentity();
  Matrix overlaps(n - rank, n - rank);
  multiply(null, View(null).t(), overlaps, 1, 0, Fill::all);
  if (!factor_lower(overlaps, 0)) throw Error("the patterns' Gram matrix is too ill-conditioned. Set a ridge.");
  numerics::solve_triangular(overlaps, null);
  Matrix along_null(rank, n - rank);
  multiply(whitener, View(null).t(), along_null, 1, 0, Fill::all);
  multiply(along_null, null, whitener, -1, 1, Fill::all);

  parallel_for(rank, [&](Index row) {
    const RowOf<double> pivoted = stored(whitener).row(row);
    for (Index col = 0; col < n; ++col) stored(whitener)(row, order[col]) = pivoted(col);
  });
  return rank;
}

// W = (Λ + ridge)^-1/2 Vᵀ
Index whiten_leading(const View& gram, double ridge, Index rank) {
  Matrix vectors(rank, gram.cols());
  RowOf<double> values(rank);
  numerics::eigenvectors(gram, vectors, values.data());
  const Index kept = (values.array() > noise_floor(gram.rows(), values(0))).count();
  for (Index row = 0; row < kept; ++row) stored(gram).row(row) = vectors.row(row) / std::sqrt(values(row) + ridge);
  return kept;
}

void require_finite(const View& gram) {
  if (!stored(gram).diagonal().allFinite()) throw Error("the patterns hold values that are not finite");
}

}  // namespace

bool cholesky(const View& gram) {
  require_square(gram);
  if (gram.rows() == 0) return true;
  if (!factor_lower(gram, noise_floor(gram.rows(), stored(gram).diagonal().maxCoeff()))) return false;
  stored(gram).triangularView<Eigen::StrictlyUpper>().setZero();
  return true;
}

void solve_triangular(const View& lower, const View& right) {
  require_square(lower);
  if (right.type() != Type::f64 || right.rows() != lower.rows())
    throw Error("the right side does not fit the triangle");
  if (right.rows() == 0) return;
  parallel_for(tiles_in(right.cols(), panel_width), [&](Index task) {
    const Index first = task * panel_width;
    blas::solve_triangular(lower, right.block(0, first, right.rows(), std::min(panel_width, right.cols() - first)));
  });
}

void eigenvectors(const View& gram, const View& vectors, double* values) {
  require_square(gram);
  require_finite(gram);
  const Index count = vectors.rows();
  if (vectors.type() != Type::f64 || vectors.cols() != gram.cols() || count > gram.rows()) {
    throw Error("the eigenvectors do not fit the matrix");
  }
  if (count == 0) return;
  blas::eigenvectors(gram, vectors, values);
  std::reverse(values, values + count);
  for (Index row = 0; row < count / 2; ++row) stored(vectors).row(row).swap(stored(vectors).row(count - 1 - row));
}

Index whiten(const View& gram, double ridge, Index rank) {
  require_square(gram);
  require_finite(gram);
  const Index n = gram.rows();
  if (n == 0) return 0;
  if (rank > 0 && rank < n) return whiten_leading(gram, ridge, rank);

  const std::shared_ptr<void> memory = allocate_zeros(static_cast<double>(n * n * element_bytes(Type::f64)));
  const View factor(static_cast<double*>(memory.get()), n, n);
  const auto start = [&] {
    parallel_for(n, [&](Index row) { stored(factor).row(row).head(row + 1) = stored(gram).row(row).head(row + 1); });
    stored(factor).diagonal().array() += ridge;
    return stored(factor).diagonal().maxCoeff();
  };
  const double largest = start();
  // A ridge well above the rounding errors settles the rank.
  if (factor_lower(factor, ridge > noise_floor(n, largest) ? 0 : doubtful_pivot * largest)) {
    invert_lower(factor, gram);
    return n;
  }
  start();
  return whiten_singular(factor, gram);
}

}  // namespace engram::host::numerics
