#include "model/model_data.hpp"

namespace engram {

std::shared_ptr<Model::Data> Model::Data::clone(const Pipeline& pipeline) const {
  auto copy = std::make_shared<Data>(host::Stages(pipeline, stages.writers.size()));
  for (std::size_t i = 0; i < stages.chain.size(); ++i) copy->stages.chain[i].state = stages.chain[i].state;
  copy->labels = labels;
  copy->sources = sources;
  copy->key_shape = key_shape;
  copy->patterns = patterns;
  return copy;
}

std::vector<std::pair<std::string, const host::Store*>> Model::Data::stores() const {
  std::vector<std::pair<std::string, const host::Store*>> all{{"patterns/", &patterns}};
  for (std::size_t i = 0; i < stages.chain.size(); ++i) {
    all.emplace_back(std::to_string(i) + "." + stages.chain[i].name() + "/", &stages.chain[i].state);
  }
  return all;
}

void Model::Data::refuse_if_damaged() const {
  for (const auto& [prefix, store] : stores()) {
    for (const auto& [name, tensor] : store->arrays) {
      if (tensor.checksum && tensor.checksum->status == host::Checksum::Status::damaged) tensor.checked();
    }
  }
}

namespace host {

Calls::Calls(const ModelData& model, int phase) : model_(model), phase_(phase), labels_(model.labels) {
  for (const std::string& label : labels_) label_names_.push_back(label.c_str());
  services.source_path = [&model](std::int32_t source) {
    const auto found = model.sources.paths.find(source);
    return found == model.sources.paths.end() ? nullptr : found->second.c_str();
  };
}

engram_call Calls::operator()(const Stage& stage) const {
  return {sizeof(engram_call),
          phase_,
          const_cast<Store*>(&stage.state),
          const_cast<Store*>(&model_.patterns),
          &previous,
          &report,
          static_cast<std::int32_t>(label_names_.size()),
          label_names_.data(),
          &services};
}

void Calls::prepare(const Stage& stage) const {
  if (stage.prepared) return;
  const engram_call call = (*this)(stage);
  if (stage.plugin().prepare != nullptr) stage.check(stage.plugin().prepare(stage.self(), &call));
  stage.prepared = true;
}

void prepare_to_answer(const ModelData& model) {
  const std::scoped_lock lock(model.preparing);
  const Calls calls(model, ENGRAM_PHASE_ANSWERING);
  for (const Stage& stage : model.stages.chain) calls.prepare(stage);
}

}  // namespace host
}  // namespace engram
