// The primal form: the answer to the features x is x · weights + bias, with weights = (XᵀX + ridge I)⁺ XᵀY.
#pragma once

#include "leave_out.hpp"
#include "symmetric.hpp"

#include <utility>

namespace engram::olam {

// The running sum XᵀX. Each product passes over the whole sum, so rows wait until there are many.
class GramSum {
 public:
  void add(const View& rows, double weight, const State& state) {
    if (sum_.size() == 0) {
      require_memory(12 * std::pow(rows.cols(), 2));
      const Array stored = state.find("gram");
      sum_ = stored ? Symmetric(stored.values<double>()).whole() : Matrix::Zero(rows.cols(), rows.cols());
    }
    if (weight != weight_ || rows.type() != type_) flush();
    weight_ = weight;
    type_ = rows.type();
    const auto* bytes = static_cast<const char*>(rows.raw().data);
    waiting_.reserve(most_waiting * row_bytes());
    for (Index i = 0; i < rows.rows(); ++i, bytes += row_bytes()) {
      waiting_.insert(waiting_.end(), bytes, bytes + row_bytes());
      if (std::ssize(waiting_) == most_waiting * row_bytes()) flush();
    }
  }

  Matrix take() {
    flush();
    waiting_ = {};
    waiting_.shrink_to_fit();
    return std::exchange(sum_, Matrix());
  }

 private:
  static constexpr Index most_waiting = 8192;

  Index row_bytes() const { return sum_.cols() * element_bytes(type_); }

  void flush() {
    if (waiting_.empty()) return;
    const View rows(waiting_.data(), type_, std::ssize(waiting_) / row_bytes(), sum_.cols(), sum_.cols());
    multiply(rows.t(), rows, sum_, weight_, 1);
    waiting_.clear();
  }

  Matrix sum_;
  std::vector<char> waiting_;
  Type type_ = Type::u8;
  double weight_ = 0;
};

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

}  // namespace engram::olam
