// Solves for `weights` and `bias` in either form. Each fit returns the means to leave patterns out, where there is any.
#pragma once

#include "primal.hpp"
#include "random_features.hpp"
#include "responses.hpp"
#include "ridge.hpp"

#include <memory>

namespace engram::olam {

inline void resolve_ridge(Settings& settings, const Matrix& gram, const Matrix& responses, const Batch& batch) {
  settings.ridge = settings.rank > 0 ? 0 : choose_ridge(gram, responses, batch, settings.classifies(), settings.center);
}

// k(keys, patterns)
inline Matrix similarities(const Array& keys, const Array& patterns, const Settings& settings, const State& state) {
  if (settings.form != "kernel") return product(keys, View(patterns).t());
  return radial_kernel(keys, standardisers(keys), patterns, state.matrix<double>("standardisers"), settings.sharpness);
}

// Brings the last model's inverse up to date, unless there is none or most of the patterns have changed.
inline bool reuse_inverse(const Array& keys, const Settings& settings, const StateWriter& state,
                          std::span<double> inverse) {
  if (!state.previous().has("inverse")) return false;
  const Symmetric old(state.previous().get("inverse").values<double>());
  const auto old_rows = state.previous().get("rows").values<Index>();
  const Index added = std::ranges::count(old_rows, -1);
  const Index kept = keys.rows() - added;
  if (added + old.side() - kept > kept / 2) return false;

  std::vector<char> joining;
  for (Index i = 0; i < keys.rows(); ++i) {
    const auto* bytes = static_cast<const char*>(keys[i].data());
    if (old_rows[i] < 0) joining.insert(joining.end(), bytes, bytes + keys[i].bytes());
  }
  Matrix joined;
  if (added > 0) joined = similarities(Array(joining.data(), keys.type(), {added, keys.cols()}), keys, settings, state);
  for (Index i = 0, row = 0; i < keys.rows(); ++i) {
    if (old_rows[i] < 0) joined(row++, i) += settings.ridge.value_or(0);
  }
  update_inverse(old, old_rows, joined, inverse);
  return true;
}

inline std::optional<LeaveOut> fit_dual(const Batch& batch, const Matrix& responses, Settings& settings,
                                        const StateWriter& state) {
  const Array keys = batch.keys();
  const Index count = keys.rows();
  require_memory(12 * std::pow(count, 2));
  if (settings.form == "kernel") state.put("standardisers", standardisers(keys));
  const std::span<double> packed = state.put<double>("inverse", {triangle(count)});
  const Symmetric inverse(packed);
  const auto solve = [&] {
    return settings.classifies() ? coded(inverse.times_tags(batch.labels(), state.label_count()), settings)
                                 : inverse.times(responses);
  };

  bool regular = true;
  RowOf<double> mean_similarities;
  double unit = 0;
  if (!reuse_inverse(keys, settings, state, packed)) {
    Matrix gram = similarities(keys, keys, settings, state);
    if (!settings.ridge) resolve_ridge(settings, gram, responses, batch);
    if (settings.center) mean_similarities = gram.colwise().mean();
    unit = gram.diagonal().mean();
    regular = invert(std::move(gram), settings.ridge.value_or(0), settings.rank, settings.center, packed);
  }
  Matrix weights = solve();
  state.put("dual_weights", weights);
  if (settings.center) state.put("bias", responses.colwise().mean() - product(mean_similarities, weights));

  const bool updatable = settings.form == "kernel" && settings.ridge >= 1e-6 && settings.rank == 0 && !settings.center;
  if (!updatable) state.remove("inverse");
  if (settings.rank > 0) return std::nullopt;
  if (!regular) {  // dependent patterns are left out in the limit of a vanishing ridge
    invert(similarities(keys, keys, settings, state), 1e-8 * unit, 0, settings.center, packed);
    weights = solve();
  }
  return LeaveOut{std::move(weights), [inverse](const Rows& rows) { return inverse.block(rows); }};
}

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
    for (Index i = 0; i < batch.size(); ++i) {
      const Array row = features.array()[i];
      double* sum = sums.row(labels[i]).data();
      if (row.type() == Type::u8)
        add_scaled(row.values<std::uint8_t>().data(), weight / 255, width, sum);
      else
        add_scaled(row.values<float>().data(), weight, width, sum);
    }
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

// `sample` is some of the patterns in the sums, or none once the ridge is known.
inline std::optional<LeaveOut> fit_primal(Matrix gram, const Batch& sample, const Matrix& responses, Settings& settings,
                                          const StateWriter& state) {
  std::optional<Features> features;
  if (sample.size() > 0) features.emplace(sample.keys(), state);
  // In these units random features have length 1 on average, like the kernel's, so one ridge suits both.
  const double unit = settings.form == "random" ? feature_energy(gram.rows()) : 1;
  if (!settings.ridge && features) resolve_ridge(settings, engram::gram(features->array()) / unit, responses, sample);

  Totals totals = totals_of(settings, state);
  const RowOf<double> mean = totals.keys / totals.count;
  if (settings.center) {
    multiply(View(mean).t(), totals.keys, gram, -1, 1);
    multiply(View(mean).t(), totals.responses, totals.cross, -1, 1);
  }
  const Whitener whitener(std::move(gram), settings.ridge.value_or(0) * unit, settings.rank);
  const Matrix weights = whitener.solve(std::move(totals.cross));
  state.put("weights", weights);
  RowOf<double> bias = RowOf<double>::Zero(weights.cols());
  if (settings.center) state.put("bias", bias = totals.responses / totals.count - product(mean, weights));
  if (!features || settings.rank > 0) return std::nullopt;

  // H = ZᵀZ with Z = W Xᵀ, and 1 / count more for the mean.
  Matrix columns = matrix_of<double>(features->array()).transpose();
  Matrix errors = responses - (product(View(columns).t(), weights).rowwise() + bias);
  if (settings.center) columns.colwise() -= mean.transpose();
  const auto whitened = std::make_shared<const Matrix>(whitener.times(std::move(columns)).transpose());
  return LeaveOut{std::move(errors), [whitened, share = settings.center ? 1 / totals.count : 0](const Rows& rows) {
                    const Matrix z = (*whitened)(rows, all);
                    Matrix block = -share - z.lazyProduct(z.transpose()).array();
                    block.diagonal().array() += 1;
                    return block;
                  }};
}

}  // namespace engram::olam
