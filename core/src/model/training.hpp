// train, add and forget. Each returns a new model and leaves the old one alone.
#pragma once

#include "inputs/listing.hpp"
#include "model/model_data.hpp"

namespace engram::host {

Model train(const Pipeline& pipeline, const Listing& listing, const TrainOptions& options);
Model add(const ModelData& model, const Listing& listing, const TrainOptions& options);
Model forget(const ModelData& model, const Listing& listing, const TrainOptions& options);
Model forget_labels(const ModelData& model, const std::vector<std::string>& labels);

}  // namespace engram::host
