#include "support/support.hpp"

#include <engram/numerics.hpp>

#include <random>

namespace engram {
namespace {

template <class T>
MatrixOf<T> random_matrix(Index rows, Index cols, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  MatrixOf<T> matrix(rows, cols);
  for (Index i = 0; i < matrix.size(); ++i) {
    if constexpr (std::is_integral_v<T>)
      matrix.data()[i] = static_cast<T>(random());
    else
      matrix.data()[i] = static_cast<T>(normal(random));
  }
  return matrix;
}

template <class T>
Matrix unit(const MatrixOf<T>& matrix) {
  return matrix.template cast<double>() / white_of(type_of<T>());
}

Matrix transposed(const Matrix& matrix) { return matrix.transpose(); }
Matrix times(const Matrix& a, const Matrix& b) { return a * b; }
double gap(const Matrix& a, const Matrix& b) { return (a - b).norm() / std::max(b.norm(), 1e-300); }

template <class A, class B>
void check_product(Index m, Index k, Index n, bool flip_a, bool flip_b) {
  const MatrixOf<A> a = flip_a ? random_matrix<A>(k, m, 1) : random_matrix<A>(m, k, 1);
  const MatrixOf<B> b = flip_b ? random_matrix<B>(n, k, 2) : random_matrix<B>(k, n, 2);
  const Matrix start = random_matrix<double>(m, n, 3);
  const Matrix expected =
      3 * start - 2 * times(flip_a ? transposed(unit(a)) : unit(a), flip_b ? transposed(unit(b)) : unit(b));
  Matrix wide = start;
  MatrixOf<float> narrow = start.cast<float>();
  for (const View& c : {View(wide), View(narrow)})
    multiply(flip_a ? View(a).t() : View(a), flip_b ? View(b).t() : View(b), c, -2, 3);
  EXPECT_LT(gap(wide, expected), 1e-13) << m << 'x' << k << 'x' << n << flip_a << flip_b;
  EXPECT_LT(gap(unit(narrow), expected), 1e-5) << m << 'x' << k << 'x' << n << flip_a << flip_b;
}

TEST(Products, MatchEigenForEveryTypeAndLayout) {
  for (const auto [m, k, n] :
       {std::array<Index, 3>{1, 700, 9}, {5, 1, 3}, {7, 4500, 1}, {390, 13, 50}, {3, 600, 401}}) {
    for (const bool flip_a : {false, true}) {
      for (const bool flip_b : {false, true}) {
        check_product<std::uint8_t, std::uint8_t>(m, k, n, flip_a, flip_b);
        check_product<std::uint8_t, std::int8_t>(m, k, n, flip_a, flip_b);
        check_product<std::int8_t, std::uint8_t>(m, k, n, flip_a, flip_b);
        check_product<std::uint16_t, float>(m, k, n, flip_a, flip_b);
        check_product<float, float>(m, k, n, flip_a, flip_b);
        check_product<double, double>(m, k, n, flip_a, flip_b);
      }
    }
  }
}

TEST(Products, OfBytesAreExactPastThe32BitLimit) {
  constexpr Index terms = 70'000;  // 255 * 128 * 65,794 overflows
  MatrixOf<std::uint8_t> rows = random_matrix<std::uint8_t>(4, terms, 4);
  rows.row(0).setConstant(255);
  rows.row(1).setZero();
  Matrix sums(4, 4);
  multiply(rows, View(rows).t(), sums, 255 * 255);
  for (Index i = 0; i < 4; ++i) {
    for (Index j = 0; j < 4; ++j) {
      Index expected = 0;
      for (Index k = 0; k < terms; ++k) expected += Index{rows(i, k)} * rows(j, k);
      EXPECT_EQ(sums(i, j), static_cast<double>(expected));
    }
  }
}

TEST(Products, GramMatricesAreSymmetricAcrossTilesAndAccumulate) {
  const auto rows = random_matrix<std::uint8_t>(60, 450, 5);
  Matrix sums = Matrix::Zero(450, 450);
  for (const double weight : {1.0, 1.0, -1.0}) multiply(View(rows).t(), rows, sums, weight, 1);
  EXPECT_EQ(gap(sums, transposed(sums)), 0);
  EXPECT_LT(gap(sums, times(transposed(unit(rows)), unit(rows))), 1e-14);
}

TEST(Products, RefuseShapesThatDoNotFit) {
  const Matrix a = Matrix::Zero(2, 3);
  EXPECT_TRUE(test::contains(test::error_of([&] { product(a, a); }), "2x3"));
}

TEST(Factors, CholeskyAndTriangularSolvesInvertEachOther) {
  const Matrix square = gram(random_matrix<double>(410, 500, 6));
  const Matrix right = random_matrix<double>(410, 200, 7);
  Matrix lower = square;
  ASSERT_TRUE(cholesky(lower));
  EXPECT_LT(gap(times(lower, transposed(lower)), square), 1e-14);
  Matrix solution = right;
  solve_triangular(lower, solution);
  solve_triangular(View(lower).t(), solution);
  EXPECT_LT(gap(times(square, solution), right), 1e-11);

  Matrix indefinite = -square;
  EXPECT_FALSE(cholesky(indefinite));
}

TEST(Factors, EigenvectorsComeLargestFirst) {
  const Matrix square = gram(random_matrix<double>(40, 60, 8));
  const Spectrum all = eigenvectors(square, 40);
  EXPECT_NEAR(all.values.sum(), square.trace(), 1e-9);
  EXPECT_TRUE(std::is_sorted(all.values.data(), all.values.data() + 40, std::greater()));
  const Spectrum top = eigenvectors(square, 5);
  for (Index i = 0; i < 5; ++i)
    EXPECT_LT(gap(times(top.vectors.row(i), square), all.values(i) * top.vectors.row(i)), 1e-12);
}

// The four conditions define the Moore-Penrose inverse uniquely.
void expect_penrose(const Matrix& a, Index rank) {
  const Matrix inverse = least_squares(a, Matrix::Identity(a.rows(), a.rows()).eval());
  const Matrix left = times(a, inverse);
  const Matrix right = times(inverse, a);
  EXPECT_LT(gap(times(left, a), a), 1e-9);
  EXPECT_LT(gap(times(right, inverse), inverse), 1e-9);
  EXPECT_LT(gap(transposed(left), left), 1e-9);
  EXPECT_LT(gap(transposed(right), right), 1e-9);
  EXPECT_NEAR(left.trace(), static_cast<double>(rank), 1e-7);
}

TEST(Pseudoinverse, MeetsThePenroseConditionsAtEveryRank) {
  std::mt19937 random(9);
  for (unsigned trial = 0; trial < 60; ++trial) {
    const auto rows = static_cast<Index>(1 + random() % 30);
    const auto cols = static_cast<Index>(1 + random() % 30);
    const auto rank = static_cast<Index>(1 + random() % std::min(rows, cols));
    SCOPED_TRACE(Shape({rows, cols, rank}).text());
    // Orthonormal factors keep the condition number modest, so that the tolerance can be tight.
    const Matrix left = eigenvectors(gram(random_matrix<double>(rows, rows, trial)), rank).vectors;
    Matrix right = eigenvectors(gram(random_matrix<double>(cols, cols, trial + 100)), rank).vectors;
    for (Index i = 0; i < rank; ++i) right.row(i) *= static_cast<double>(1 + 3 * i);
    expect_penrose(times(transposed(left), right), rank);
  }
}

TEST(Pseudoinverse, HandlesDuplicateDependentAndBlankImages) {
  Matrix images = unit(random_matrix<std::uint8_t>(230, 400, 10));
  images.row(3) = images.row(200);
  images.row(50) = (images.row(1) + images.row(229)) / 2;
  images.row(0).setZero();
  expect_penrose(images, 227);
  expect_penrose(transposed(images), 227);
  expect_penrose(Matrix::Zero(3, 5), 0);
}

TEST(Pseudoinverse, RidgeAndRankFollowTheirDefinitions) {
  const Matrix square = gram(random_matrix<double>(20, 8, 11));
  const Matrix ridged = whiten(square, 0.5);
  const Matrix identity = Matrix::Identity(20, 20);
  EXPECT_LT(gap(times(times(transposed(ridged), ridged), square + 0.5 * identity), identity), 1e-12);

  const Spectrum top = eigenvectors(square, 3);
  const Matrix leading = whiten(square, 0, 3);
  EXPECT_LT(gap(times(times(transposed(leading), leading), square), times(transposed(top.vectors), top.vectors)),
            1e-12);
  EXPECT_EQ(whiten(square, 0, 15).rows(), 8);
}

}  // namespace
}  // namespace engram
