// What a model holds: in figures, in pictures and as its matrix.
#include "host/catalogue.hpp"
#include "model/model_file.hpp"
#include "model/output_folder.hpp"
#include "model/record_data.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace engram {
namespace {

host::Store explanation(const Model::Data& model) {
  host::prepare_to_answer(model);
  const host::Stage& memory = model.stages.memory();
  const host::Calls calls(model, ENGRAM_PHASE_ANSWERING);
  const engram_call call = calls(memory);
  host::Store arrays;
  if (memory.plugin().explain != nullptr) memory.check(memory.plugin().explain(memory.self(), &call, &arrays));
  return arrays;
}

host::Stage picture_writer() {
  for (const host::PluginFile& file : host::plugin_files()) {
    if (file.kind != ENGRAM_KIND_WRITER) continue;
    host::Stage writer({file.name, {}});
    if (std::ranges::count(writer.schema().names(ENGRAM_PORT_INPUT), "picture") > 0) return writer;
  }
  throw Error("no installed writer takes pictures.");
}

}  // namespace

Record Model::info() const {
  host::Json arrays = host::Json::array();
  for (const auto& [prefix, store] : data_->stores()) {
    for (const auto& [name, tensor] : store->arrays) {
      arrays.push_back(
          {{"name", prefix + name}, {"shape", tensor.checked().shape().text()}, {"bytes", tensor.view.bytes()}});
    }
  }
  std::vector<std::string> stages;
  for (const StageSpec& stage : pipeline().stages) stages.push_back(stage.plugin);
  return host::make_record({{"description", data_->stages.description},
                            {"format_version", host::format_version},
                            {"stages", stages},
                            {"images", data_->sources.ids.size()},
                            {"pattern", data_->key_shape.text()},
                            {"keeps_patterns", data_->keeps_patterns()},
                            {"labels", data_->labels},
                            {"arrays", arrays}});
}

std::vector<std::string> Model::draw(const std::string& folder) const {
  host::Store pictures = explanation(*data_);
  std::erase_if(pictures.arrays, [](const auto& array) { return array.second.view.shape().rank() != ENGRAM_MAX_RANK; });
  if (pictures.arrays.empty())
    throw Error(data_->stages.memory().name() + " has no pictures of what this model holds.");

  host::OutputFolder output(folder);
  const host::Stage writer = picture_writer();
  const host::Calls calls(*data_, ENGRAM_PHASE_ANSWERING);
  std::vector<std::string> paths;
  calls.services.output_path = [&](const host::Store& sample, const char* name, const char* group,
                                   const char* extension) {
    return paths.emplace_back(output.path(sample, name, group, extension));
  };
  calls.prepare(writer);
  const engram_call call = calls(writer);
  for (const auto& [name, batch] : pictures.arrays) {
    const Index count = batch.view.rows();
    for (Index i = 0; i < count; ++i) {
      std::string title = count == 1 ? name : fmt::format("{}-{:03}", name, i + 1);
      if (name.starts_with("class_") && count == std::ssize(data_->labels)) title = name + "-" + data_->labels[i];
      std::ranges::replace(title, '/', '_');
      host::Item item{{"", title + ".picture", {}, "", 0, 0}, {}, ""};
      item.samples.resize(1);
      host::Store* sample = item.samples.data();
      sample->set("picture", batch[i]);
      output.name(item);
      writer.check(writer.plugin().write(writer.self(), &call, &sample, 1));
    }
  }
  return paths;
}

Record Model::matrix() const {
  const host::Store arrays = explanation(*data_);
  if (!arrays.find("matrix")) {
    throw Error(data_->stages.memory().name() +
                " has no matrix to show: this model is too large, or is not one linear map.");
  }
  return host::make_record({{"matrix", host::field_json(arrays, "matrix", *data_)}}, arrays);
}

}  // namespace engram
