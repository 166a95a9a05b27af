#include "model/model_file.hpp"

#include "model/record_data.hpp"
#include "model/safetensors.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace engram::host {
namespace {

template <class T>
Array array_of(const std::vector<T>& values) {
  return {values.data(), type_of<T>(), {std::ssize(values)}};
}

void read_sources(const Store& tensors, ModelData& model) {
  const auto ids = tensors.find("sources/id").values<Index>();
  const auto labels = tensors.find("sources/label").values<std::int32_t>();
  const auto paths = tensors.find("sources/paths").values<char>();
  model.sources = {{ids.begin(), ids.end()}, {labels.begin(), labels.end()}, {}};
  for (std::string& path : split({paths.data(), paths.size()}, '\0')) {
    model.sources.paths.emplace_hint(model.sources.paths.end(), model.sources.paths.size(), std::move(path));
  }
}

bool is_consistent(const ModelData& model) {
  const auto all_below = [](std::span<const std::int32_t> values, std::size_t bound) {
    return std::ranges::all_of(values, [&](std::int32_t value) { return static_cast<std::size_t>(value) < bound; });
  };
  const Sources& sources = model.sources;
  if (sources.ids.size() != sources.labels.size() || !all_below(sources.labels, model.labels.size())) return false;
  if (!model.keeps_patterns()) return true;
  const auto row_sources = model.patterns.find("source").values<std::int32_t>();
  const auto has_all_rows = [&](const auto& array) { return array.second.view.rows() == std::ssize(row_sources); };
  return sources.paths.size() == sources.ids.size() && all_below(row_sources, sources.ids.size()) &&
         all_below(model.patterns.find("label").values<std::int32_t>(), model.labels.size()) &&
         std::ranges::all_of(model.patterns.arrays, has_all_rows);
}

// The JSON library would cast any real number to an integer, even one out of range.
Json whole_numbers(const std::string& text) {
  return Json::parse(text, [](int /*depth*/, Json::parse_event_t /*event*/, const Json& parsed) {
    if (parsed.is_number_float()) throw Error("the model is damaged: a size is not a whole number. Train it again.");
    return true;
  });
}

std::shared_ptr<ModelData> model_of(TensorFile& file) {
  if (file.metadata["format_version"] != std::to_string(format_version)) {
    throw Error(fmt::format("the model has format version {}, but this Engram reads version {}. Upgrade Engram.",
                            file.metadata["format_version"], format_version));
  }
  const Pipeline pipeline = Pipeline::parse(file.metadata["pipeline"], "its pipeline");
  const auto writers = whole_numbers(file.metadata["writers"]).get<std::uint8_t>();
  auto model = std::make_shared<ModelData>(Stages(pipeline, writers));
  Json::parse(file.metadata["labels"]).get_to(model->labels);
  model->key_shape = Shape(whole_numbers(file.metadata["key_shape"]).get<std::vector<Index>>());
  read_sources(file.tensors, *model);
  for (const auto& [prefix, store] : model->stores()) {
    for (const auto& [name, tensor] : file.tensors.arrays) {
      if (name.starts_with(prefix)) const_cast<Store*>(store)->arrays.emplace_back(name.substr(prefix.size()), tensor);
    }
  }
  if (!is_consistent(*model)) throw Error("the model is damaged: its arrays disagree. Train it again.");
  return model;
}

}  // namespace

std::shared_ptr<ModelData> read_model(const std::string& path) {
  TensorFile file = read_tensor_file(path);
  return about(path, [&] {
    try {
      return model_of(file);
    } catch (const Json::exception&) {
      throw Error("the model is damaged: its metadata cannot be read. Train it again.");
    }
  });
}

void write_model(const std::string& path, const ModelData& model) {
  const auto sizes = model.key_shape.sizes();
  TensorFile file{{{"format", "engram"},
                   {"format_version", std::to_string(format_version)},
                   {"pipeline", model.stages.resolved().toml()},
                   {"writers", std::to_string(model.stages.writers.size())},
                   {"labels", json_text(model.labels)},
                   {"key_shape", json_text(std::vector(sizes.begin(), sizes.end()))}},
                  {}};
  std::string paths;
  for (const auto& [source, source_path] : model.sources.paths) paths.append(source_path).push_back('\0');
  file.tensors.set_copy("sources/id", array_of(model.sources.ids));
  file.tensors.set_copy("sources/label", array_of(model.sources.labels));
  file.tensors.set_text("sources/paths", paths);
  for (const auto& [prefix, store] : model.stores()) {
    for (const auto& [name, tensor] : store->arrays) file.tensors.set(prefix + name, tensor);
  }
  write_tensor_file(path, std::move(file));
}

}  // namespace engram::host
