// The sums over the training set from which the primal form is solved. They add and forget exactly.
#pragma once

#include "random_features.hpp"
#include "responses.hpp"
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
    if (rows.rows() >= 2 * rows.cols()) return multiply(rows.t(), rows, sum_, weight, 1);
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

// The keys as the primal form sees them.
class Features {
 public:
  Features(const Array& keys, const State& state)
      : random_(state.has("signs") ? random_features(keys, state.get("signs")) : MatrixOf<std::uint8_t>()),
        array_(state.has("signs") ? Array(random_.data(), Type::u8, {random_.rows(), random_.cols()}) : keys) {}
  Features(const Features&) = delete;
  Features& operator=(const Features&) = delete;

  const Array& array() const { return array_; }

 private:
  MatrixOf<std::uint8_t> random_;
  Array array_;
};

template <class T>
ENGRAM_SIMD void add_scaled(const T* __restrict values, double scale, Index count, double* __restrict sums) {
  for (Index i = 0; i < count; ++i) sums[i] += scale * static_cast<double>(values[i]);
}

// Adds a batch to XᵀX and YᵀX. Images get one more response, always 1, so that the last row of YᵀX is the keys' sum.
inline void add_to_sums(const Batch& batch, double weight, GramSum& gram, const Settings& settings,
                        const StateWriter& state) {
  const Features features(batch.keys(), state);
  const Index width = features.array().cols();
  gram.add(features.array(), weight, state);
  if (settings.classifies()) {
    auto sums = state.sums("class_sums", state.label_count(), width);
    const auto labels = support::checked_labels(batch.labels());
    parallel_for(state.label_count(), [&](Index label) {
      double* sum = sums.row(label).data();
      for (Index i = 0; i < std::ssize(labels); ++i) {
        if (labels[i] != label) continue;
        const Array row = features.array()[i];
        if (row.type() == Type::u8)
          add_scaled(row.values<std::uint8_t>().data(), weight / 255, width, sum);
        else
          add_scaled(row.values<float>().data(), weight, width, sum);
      }
    });
    return;
  }
  const Matrix images = responses_of(batch, settings, state);
  Matrix responses(images.rows(), images.cols() + 1);
  responses << images, Matrix::Ones(images.rows(), 1);
  multiply(View(responses).t(), features.array(), state.sums("cross", responses.cols(), width), weight, 1);
  state.sums("response_sum", 1, responses.cols()) += weight * responses.colwise().sum();
}

struct Totals {
  double count;
  RowOf<double> keys;
  RowOf<double> responses;
  Matrix cross;  // XᵀY
};

inline Totals totals_of(const Settings& settings, const State& state) {
  if (settings.classifies()) {
    const auto sums = state.matrix<double>("class_sums");
    const auto counts = state.row<double>("class_counts");
    return {counts.sum(), sums.colwise().sum(), coded(counts, settings), coded(sums.transpose(), settings)};
  }
  const auto cross = state.matrix<double>("cross");
  const auto sum = state.row<double>("response_sum");
  const Index last = sum.size() - 1;
  return {sum(last), cross.row(last), sum.head(last), cross.topRows(last).transpose()};
}

}  // namespace engram::olam
