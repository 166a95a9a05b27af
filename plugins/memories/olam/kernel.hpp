// The radial-basis kernel, on patterns standardised to mean 0 and length 1, and lowered so that unrelated patterns
// give 0. With their correlation r = 1 - |x - y|² / 2, it is k = (exp(s r) - 1) / (exp(s) - 1).
#pragma once

#include <engram/numerics.hpp>

#include <cmath>

namespace engram::olam {

template <class T>
ENGRAM_SIMD std::array<double, 2> sum_and_squares(const T* values, Index count) {
  using Sum = std::conditional_t<sizeof(T) == 1, Index, double>;
  Sum sum = 0;
  Sum squares = 0;
  for (Index i = 0; i < count; ++i) {
    sum += static_cast<Sum>(values[i]);
    squares += static_cast<Sum>(values[i]) * static_cast<Sum>(values[i]);
  }
  return {static_cast<double>(sum), static_cast<double>(squares)};
}

// For each pattern, its mean and the gain that then gives it length 1 (0 if it is constant).
inline Matrix standardisers(const Array& keys) {
  Matrix result(keys.rows(), 2);
  const auto count = static_cast<double>(keys.cols());
  const double white = white_of(keys.type());
  for (Index i = 0; i < keys.rows(); ++i) {
    const auto [sum, squares] = keys.type() == Type::u8
                                    ? sum_and_squares(keys[i].values<std::uint8_t>().data(), keys.cols())
                                    : sum_and_squares(keys[i].values<float>().data(), keys.cols());
    const double spread = squares - sum * sum / count;
    result.row(i) << sum / count / white, spread > 1e-11 * squares ? white / std::sqrt(spread) : 0;
  }
  return result;
}

// k(a, b) for each row a and column b.
inline Matrix radial_kernel(const View& a, const Eigen::Ref<const Matrix>& a_standardisers, const View& b,
                            const Eigen::Ref<const Matrix>& b_standardisers, double sharpness) {
  Matrix kernel = product(a, b.t());
  const RowOf<double> sums = b_standardisers.col(0).transpose() * static_cast<double>(b.cols());
  const RowOf<double> gains = b_standardisers.col(1).transpose() * sharpness;
  const double scale = 1 / std::expm1(sharpness);
  parallel_for(kernel.rows(), [&](Index i) {
    auto row = kernel.row(i).array();
    row = (((row - a_standardisers(i, 0) * sums.array()) * gains.array() * a_standardisers(i, 1)).exp() - 1) * scale;
  });
  return kernel;
}

}  // namespace engram::olam
