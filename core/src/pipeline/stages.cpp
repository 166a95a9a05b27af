#include "pipeline/stages.hpp"

#include "host/catalogue.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace engram::host {
namespace {

// Follows what is available as the stages go by.
class Flow {
 public:
  void pass(const Stage& stage) {
    check_order(stage);
    for (const Port& port : stage.schema().ports) {
      if (port.kind != ENGRAM_PORT_INPUT || available_.contains(port.name)) continue;
      throw Error(fmt::format("{} needs '{}', which no stage before it gives.", stage.name(), port.name));
    }
    for (const Port& port : stage.schema().ports) {
      if (port.kind == ENGRAM_PORT_PATTERN || port.kind == ENGRAM_PORT_FIELD) available_.insert(port.name);
    }
  }
  bool has_memory() const { return seen_.contains(ENGRAM_KIND_MEMORY); }

 private:
  void check_order(const Stage& stage) {
    const int kind = stage.kind();
    const bool misplaced = (kind == ENGRAM_KIND_LOADER && !seen_.empty()) ||
                           (kind == ENGRAM_KIND_MEMORY && has_memory()) ||
                           (kind != ENGRAM_KIND_WRITER && seen_.contains(ENGRAM_KIND_WRITER));
    if (misplaced) {
      throw Error(
          fmt::format("the {} {} is out of place. The order is: a loader if any, transforms, one memory, "
                      "transforms, writers.",
                      kind_name(kind), stage.name()));
    }
    seen_.insert(kind);
  }

  std::set<int> seen_;
  std::set<std::string> available_{"image",     "key",   "mask", "response",   "label",
                                   "to_source", "range", "path", "given_label"};
};

}  // namespace

Stages::Stages(const Pipeline& pipeline, std::size_t unopened_writers) : description(pipeline.description) {
  const auto open_all = [&] {
    Flow flow;
    for (std::size_t i = 0; i < pipeline.stages.size(); ++i) {
      if (i + unopened_writers >= pipeline.stages.size()) {
        writers.push_back(pipeline.stages[i]);
        continue;
      }
      Stage stage(pipeline.stages[i], fs::path(pipeline.file).parent_path());
      flow.pass(stage);
      if (stage.kind() == ENGRAM_KIND_MEMORY) memory_position = chain.size();
      if (stage.kind() == ENGRAM_KIND_LOADER)
        loader = std::make_shared<Stage>(std::move(stage));
      else if (stage.kind() == ENGRAM_KIND_WRITER)
        writers.push_back(stage.spec());
      else
        chain.push_back(std::move(stage));
    }
    if (!flow.has_memory()) throw Error("the pipeline has no memory. 'engram plugins' lists the memories.");
  };
  if (pipeline.file.empty() || pipeline.file.starts_with(data_folder().string()))
    open_all();
  else
    about(pipeline.file, open_all);
}

Pipeline Stages::resolved() const {
  Pipeline pipeline{description, {}, ""};
  if (loader) pipeline.stages.push_back(loader->spec());
  for (const Stage& stage : chain) pipeline.stages.push_back(stage.spec());
  pipeline.stages.insert(pipeline.stages.end(), writers.begin(), writers.end());
  return pipeline;
}

std::vector<std::string> Stages::names(int port_kind) const {
  std::vector<std::string> all;
  for (const Stage& stage : chain) append_new(all, stage.schema().names(port_kind));
  return all;
}

bool Stages::gives(const std::string& name) const {
  return std::ranges::any_of(std::span(chain).subspan(memory_position), [&](const Stage& stage) {
    return std::ranges::any_of(stage.schema().ports, [&](const Port& port) {
      return port.name == name && (port.kind == ENGRAM_PORT_PATTERN || port.kind == ENGRAM_PORT_FIELD);
    });
  });
}

std::string Stages::size_remedy() const {
  std::vector<std::string> settings;
  for (const Stage& stage : chain) {
    for (const auto& [name, value] : stage.spec().options) {
      const OptionInfo* option = stage.schema().option(name);
      if (option == nullptr || (option->flags & ENGRAM_OPTION_SETS_SIZE) == 0) continue;
      settings.push_back(fmt::format("{}.{} (now {})", stage.name(), name, value_text(value)));
    }
  }
  return settings.empty() ? " Use fewer or smaller images."
                          : " To make it fit, use --set to lower " + joined(settings) + ".";
}

std::vector<std::string> inputs_of(const Stage& stage) {
  std::vector<std::string> names{"key"};
  append_new(names, stage.schema().names(ENGRAM_PORT_INPUT));
  append_new(names, stage.schema().names(ENGRAM_PORT_OPTIONAL_INPUT));
  return names;
}

void append_new(std::vector<std::string>& names, const std::vector<std::string>& more) {
  for (const std::string& name : more) {
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  }
}

}  // namespace engram::host
