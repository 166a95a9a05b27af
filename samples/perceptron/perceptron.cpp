// Rosenblatt's perceptron for many classes, with a margin, and with its weights averaged over all steps.
#include <engram/memory.hpp>

#include <algorithm>
#include <numeric>
#include <random>

using engram::Index;
using Floats = engram::MatrixOf<float>;

struct Perceptron {
  static constexpr engram::About about{.name = "perceptron", .summary = "Classifies with an averaged perceptron"};
  int epochs = 10;
  float margin = 1;

  void describe(engram::Schema& schema) {
    schema.option("epochs", epochs, "Passes over the training set").between(1, 10000);
    schema.option("margin", margin, "The lead over its rival that the right class must have").between(0, 100);
    schema.field("nearest", "The label with the highest score");
    schema.field("label", "The same: this memory knows no strangers");
    schema.field("confidence", "The softmax of that score");
  }

  // With the patterns kept in the model, the host can add and forget by calling train again.
  static engram::Plan plan(engram::Batch /*first*/) { return {.keep = true}; }

  void train(engram::Batch all, engram::StateWriter state) const {
    if (state.label_count() < 2) throw engram::Error("it needs two labels or more. Give one folder for each class.");
    Floats keys = all.matrix();
    state.put("mean", keys.colwise().mean());
    keys = directions(std::move(keys), state);

    // A fixed seed: the same images must give the same model.
    std::mt19937 random;
    std::vector<Index> order(all.size());
    std::iota(order.begin(), order.end(), 0);
    Floats weights = Floats::Zero(state.label_count(), keys.cols());
    auto average = state.put_matrix<float>("weights", weights.rows(), weights.cols());
    const Index steps = epochs * all.size();
    for (Index step = 0; step < steps; ++step) {
      if (step % all.size() == 0) std::ranges::shuffle(order, random);
      const Index row = order[step % all.size()];
      const Index right = all.labels()[row];
      Eigen::VectorXf scores = weights * keys.row(row).transpose();
      scores[right] -= margin;
      Index rival = 0;
      if (scores.maxCoeff(&rival); rival == right) continue;

      // A correction counts in the average for the share of the steps that are still to come.
      const float share = static_cast<float>(steps - step) / static_cast<float>(steps);
      for (const auto& [label, sign] : {std::pair(right, 1.0F), std::pair(rival, -1.0F)}) {
        weights.row(label) += sign * keys.row(row);
        average.row(label) += sign * share * keys.row(row);
      }
    }
  }

  static void apply(engram::Batch batch, engram::State state, engram::Outputs out) {
    const Floats scores =
        engram::product<float>(directions(batch.matrix(), state), engram::View(state.get("weights")).t());
    const auto nearest = out.labels("nearest");
    const auto confidence = out.values<float>("confidence");
    for (Index i = 0; i < batch.size(); ++i) {
      const float best = scores.row(i).maxCoeff(&nearest[i]);
      confidence[i] = 1 / (scores.row(i).array() - best).exp().sum();
    }
    out.share("label", out, "nearest");
  }

  // Centred and of unit length, so that one margin suits any features.
  static Floats directions(Floats keys, const engram::State& state) {
    keys.rowwise() -= state.row("mean");
    for (auto key : keys.rowwise()) key.normalize();
    return keys;
  }
};

ENGRAM_MEMORY(Perceptron)
