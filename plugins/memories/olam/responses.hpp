// What the memory is taught to answer, and how its answers become class scores.
#pragma once

#include "settings.hpp"
#include "support/classes.hpp"

namespace engram::olam {

// From one column a class to one column an output.
inline Matrix coded(Matrix by_class, const Settings& settings) {
  if (settings.response == "codes") return product(by_class, support::name_codes(by_class.cols()));
  return by_class;
}

// One row a pattern.
inline Matrix responses_of(const Batch& batch, const Settings& settings, const State& state) {
  if (settings.classifies()) return coded(support::one_hot(batch.labels(), state.label_count()), settings);
  if (!batch.has("response")) throw Error("there are no responses. Give a list that pairs each key with an image");
  return batch.matrix<double>("response");
}

// The answer to the features x is x · weights + bias.
struct Fit {
  Matrix weights;
  RowOf<double> bias;

  // With `center`, the mean features are answered by the mean response.
  static Fit of(Matrix weights, const RowOf<double>& mean, const RowOf<double>& mean_response,
                const Settings& settings) {
    RowOf<double> bias = RowOf<double>::Zero(weights.cols());
    if (settings.center) bias = mean_response - product(mean, weights);
    return {std::move(weights), std::move(bias)};
  }
  Matrix answers(const View& features) const { return product(features, weights).rowwise() + bias; }
};

// A class's score grows with its number of patterns n. Dividing by √n evens out both that and the scores' noise, which
// dividing by n would let small classes win on. The best score keeps its size.
inline Matrix scores_of(Matrix answers, const Settings& settings, const State& state) {
  if (settings.response == "codes") return support::scores_of_codes(answers, state.label_count());
  if (!settings.balance) return answers;
  const RowOf<double> weights = state.row<double>("class_counts").array().rsqrt();
  for (auto row : answers.rowwise()) {
    Index best = 0;
    row.array() *= weights.array();
    row.maxCoeff(&best);
    row /= weights(best);
  }
  return answers;
}

}  // namespace engram::olam
