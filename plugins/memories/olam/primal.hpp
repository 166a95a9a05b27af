// The primal form: the answer to the features x is x · weights + bias, with weights = (XᵀX + ridge I)⁺ XᵀY.
#pragma once

#include "leave_out.hpp"
#include "ridge.hpp"
#include "sums.hpp"

#include <memory>

namespace engram::olam {

// A matrix W with WᵀW = (G + ridge I)⁺. With a ridge it is the inverse of Cholesky's factor, and is never formed.
class Whitener {
 public:
  Whitener(Matrix gram, double ridge, Index rank)
      : factor_(std::move(gram)), triangular_(rank == 0 && ridge > 1e-10 * factor_.diagonal().maxCoeff()) {
    if (!triangular_) {
      factor_ = whiten(std::move(factor_), ridge, rank);
      return;
    }
    factor_.diagonal().array() += ridge;
    if (!cholesky(factor_)) throw Error("the sums have lost their precision. Train the model again");
  }

  // W B
  Matrix times(Matrix right) const {
    if (!triangular_) return product(factor_, right);
    solve_triangular(factor_, right);
    return right;
  }

  // WᵀW B
  Matrix solve(Matrix right) const {
    if (!triangular_) return solve_whitened(factor_, right);
    right = times(std::move(right));
    solve_triangular(View(factor_).t(), right);
    return right;
  }

 private:
  Matrix factor_;
  bool triangular_;
};

inline std::pair<Whitener, Fit> solve_primal(Matrix gram, Totals totals, double ridge, const Settings& settings) {
  const RowOf<double> mean = totals.keys / totals.count;
  if (settings.center) {
    multiply(View(mean).t(), totals.keys, gram, -1, 1);
    multiply(View(mean).t(), totals.responses, totals.cross, -1, 1);
  }
  Whitener whitener(std::move(gram), ridge, settings.rank);
  Fit fit = Fit::of(whitener.solve(std::move(totals.cross)), mean, totals.responses / totals.count, settings);
  return {std::move(whitener), std::move(fit)};
}

// As fit_dual. `sample` is some of the patterns in the sums, or none once the ridge is known.
inline std::optional<LeaveOut> fit_primal(Matrix gram, const Batch& sample, const Matrix& responses, Settings& settings,
                                          const StateWriter& state) {
  std::optional<Features> features;
  if (sample.size() > 0) features.emplace(sample.keys(), state);
  // In these units random features have length 1 on average, like the kernel's, so one ridge suits both.
  const double unit = settings.form == "random" ? feature_energy(gram.rows()) : 1;
  if (!settings.ridge && features)
    settings.ridge = choose_ridge(engram::gram(features->array()) / unit, responses, sample, settings);

  const Totals totals = totals_of(settings, state);
  const auto [whitener, fit] = solve_primal(std::move(gram), totals, settings.ridge.value_or(0) * unit, settings);
  state.put("weights", fit.weights);
  if (settings.center) state.put("bias", fit.bias);
  if (!features || settings.rank > 0) return std::nullopt;

  // H = ZᵀZ with Z = W Xᵀ, and 1 / count more for the mean.
  Matrix columns = matrix_of<double>(features->array()).transpose();
  Matrix errors = responses - fit.answers(View(columns).t());
  if (settings.center) columns.colwise() -= totals.keys.transpose() / totals.count;
  const auto whitened = std::make_shared<const Matrix>(whitener.times(std::move(columns)).transpose());
  return LeaveOut{std::move(errors), [whitened, share = settings.center ? 1 / totals.count : 0](const Rows& rows) {
                    const Matrix z = (*whitened)(rows, all);
                    Matrix block = -share - z.lazyProduct(z.transpose()).array();
                    block.diagonal().array() += 1;
                    return block;
                  }};
}

}  // namespace engram::olam
