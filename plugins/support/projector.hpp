// The projection rule, x -> A A⁺ x, for memories that project on the span of their patterns. With a ridge it is
// A (Aᵀ A + ridge I)⁻¹ Aᵀ x. Dependent patterns give the minimum-norm answer.
#pragma once

#include "support/gaps.hpp"

#include <functional>

namespace engram {

// A memory forwards its own calls to these. The state is a factor of the patterns' Gram matrix (dual form) if they
// are fewer than their entries, and otherwise their scatter matrix and M itself (primal form).
struct Projector {
  using Recall = std::function<MatrixOf<float>(const Array& keys)>;

  double ridge = 0;
  int rank = 0;
  bool center = false;
  std::shared_ptr<LatestSolver<Recall>> latest_gap = std::make_shared<LatestSolver<Recall>>();

  void describe(Schema& schema);

  // Keeps the patterns, unless they are both many and more than their entries.
  static Plan plan(Batch first);
  void train(Batch all, StateWriter state) const;
  static void accumulate(Batch batch, double weight, StateWriter state);
  void finish(StateWriter state) const;

  // The recall of each row of `keys`, which need not be images. White is 1.
  MatrixOf<float> project(const View& keys, State state) const;
  // The same for a batch. If it has `missing`, each key is fitted on its known pixels alone. In the dual form, held-out
  // patterns are answered without their source.
  MatrixOf<float> project(Batch batch, State state) const;

  // Draws the mean and the leading principal axes, and M if it is small.
  void explain(State state, Store pictures) const;
};

}  // namespace engram
