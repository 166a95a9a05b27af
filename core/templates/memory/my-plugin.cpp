#include <engram/memory.hpp>  // opens with all that a memory may provide

// The simplest novelty filter: what the average training pattern does not explain.
struct MyPlugin {
  static constexpr engram::About about{.name = "my-plugin", .summary = "Scores an image by its distance from the mean"};
  double threshold = 0.2;

  void describe(engram::Schema& schema) {
    schema.option("threshold", threshold, "Score above which an image is anomalous").at_least(0).adjustable();
    schema.field("score", "The RMS difference from the mean, with white as 1");
    schema.field("anomalous", "Whether the score is above the threshold");
  }

  // Patterns are rows. <engram/numerics.hpp> has products, least squares and eigenvectors.
  void train(engram::Batch all, engram::StateWriter state) const { state.put("mean", all.matrix().colwise().mean()); }

  // Runs on many threads at once.
  void apply(engram::Batch batch, engram::State state, engram::Outputs out) const {
    const engram::MatrixOf<float> novelty = batch.matrix().rowwise() - state.row("mean");
    const auto score = out.values<double>("score");
    const auto anomalous = out.values<bool>("anomalous");
    for (engram::Index i = 0; i < batch.size(); ++i) {
      score[i] = novelty.row(i).norm() / std::sqrt(novelty.cols());
      anomalous[i] = score[i] > threshold;
    }
  }
};

ENGRAM_MEMORY(MyPlugin)
