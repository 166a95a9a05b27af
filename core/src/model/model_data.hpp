// Everything that a trained model holds.
#pragma once

#include "host/services.hpp"
#include "host/stage.hpp"
#include "pipeline/stages.hpp"

#include <engram/model.hpp>

#include <map>
#include <mutex>

namespace engram::host {

// The training images. A model that keeps only sums has an id and a label for each, and no paths.
struct Sources {
  std::vector<Index> ids;
  std::vector<std::int32_t> labels;
  std::map<std::int32_t, std::string> paths;
};

}  // namespace engram::host

struct engram::Model::Data {
  host::Stages stages;
  std::vector<std::string> labels;
  host::Sources sources;
  Shape key_shape;
  host::Store patterns;  // empty unless the memory keeps them
  std::optional<Record> summary;
  mutable std::mutex preparing;

  explicit Data(host::Stages opened) : stages(std::move(opened)) {}
  // The same model on fresh plugin instances, with the options of `pipeline`. Arrays are shared until edited.
  std::shared_ptr<Data> clone(const Pipeline& pipeline) const;

  bool keeps_patterns() const { return !patterns.arrays.empty(); }
  // The stores that hold arrays, each with its prefix in the file.
  std::vector<std::pair<std::string, const host::Store*>> stores() const;
  // Throws if an array has failed its checksum, so that the failure is not taken for one input's.
  void refuse_if_damaged() const;
};

namespace engram::host {

using ModelData = Model::Data;

// Makes the engram_call for each stage of a model, as its labels are now.
class Calls {
 public:
  Calls(const ModelData& model, int phase);
  Calls(const Calls&) = delete;
  Calls& operator=(const Calls&) = delete;

  engram_call operator()(const Stage& stage) const;
  void prepare(const Stage& stage) const;

  mutable Store previous;
  mutable Store report;
  mutable CallServices services;

 private:
  const ModelData& model_;
  int phase_;
  std::vector<std::string> labels_;  // a copy, since training adds to the model's
  std::vector<const char*> label_names_;
};

// Prepares the stages of a trained model, once.
void prepare_to_answer(const ModelData& model);

}  // namespace engram::host
