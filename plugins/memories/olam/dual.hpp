// The dual form: the answer to x is k(x, patterns) · weights + bias, with weights = (G + ridge I)⁺ Y for the patterns'
// Gram matrix G.
#pragma once

#include "inverse.hpp"
#include "kernel.hpp"
#include "responses.hpp"
#include "ridge.hpp"

namespace engram::olam {

// k(keys, patterns)
inline Matrix similarities(const Array& keys, const Array& patterns,
                           const Eigen::Ref<const Matrix>& their_standardisers, const Settings& settings) {
  if (settings.form != "kernel") return product(keys, View(patterns).t());
  return radial_kernel(keys, standardisers(keys), patterns, their_standardisers, settings.sharpness);
}

inline Matrix similarities(const Array& keys, const Array& patterns, const Settings& settings, const State& state) {
  if (settings.form != "kernel") return similarities(keys, patterns, Matrix(), settings);
  return similarities(keys, patterns, state.matrix<double>("standardisers"), settings);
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

// G, its factor and its packed inverse.
inline void require_dual_memory(Index patterns) { require_memory(18 * std::pow(patterns, 2)); }

// Puts the weights, and returns the means to leave patterns out, unless the rank is reduced.
inline std::optional<LeaveOut> fit_dual(const Batch& batch, const Matrix& responses, Settings& settings,
                                        const StateWriter& state) {
  const Array keys = batch.keys();
  const Index count = keys.rows();
  require_dual_memory(count);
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
    if (!settings.ridge) settings.ridge = choose_ridge(gram, responses, batch, settings);
    if (settings.center) mean_similarities = gram.colwise().mean();
    unit = gram.diagonal().mean();
    regular = invert(std::move(gram), settings.ridge.value_or(0), settings.rank, settings.center, packed);
  }
  auto [weights, bias] = Fit::of(solve(), mean_similarities, responses.colwise().mean(), settings);
  state.put("dual_weights", weights);
  if (settings.center) state.put("bias", bias);

  const bool updatable = settings.form == "kernel" && settings.ridge >= 1e-6 && settings.rank == 0 && !settings.center;
  if (!updatable) state.remove("inverse");
  if (settings.rank > 0) return std::nullopt;
  if (!regular) {  // dependent patterns are left out in the limit of a vanishing ridge
    invert(similarities(keys, keys, settings, state), 1e-8 * unit, 0, settings.center, packed);
    weights = solve();
  }
  return LeaveOut{std::move(weights), [inverse](const Rows& rows) { return inverse.block(rows); }};
}

}  // namespace engram::olam
