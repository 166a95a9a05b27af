// Figures against the truth. The job follows from what the pipeline gives: `nearest` is classification, `score` is
// anomaly detection and `reconstruction` is reconstruction.
#pragma once

#include <engram/model.hpp>

namespace engram {

struct EvaluateOptions {
  RunOptions run{};
  // Done to each input first, as KIND or KIND:AMOUNT: block, bottom, pixels, noise, blur or shrink.
  std::string damage{};
  bool blind = false;  // the model is not told which pixels are missing
};

// An input that fails is named in a note, counted in `failed`, and left out of the other figures.
Record evaluate(const Model& model, const Inputs& inputs, const EvaluateOptions& options = {});

// Answers each of `folds` parts of the inputs with a model trained on the other parts, and pools the answers.
Record cross_validate(const Pipeline& pipeline, const Inputs& inputs, int folds, const EvaluateOptions& options = {});

}  // namespace engram
