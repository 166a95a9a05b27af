#include "conformance/settings.hpp"

#include "host/catalogue.hpp"

#include <algorithm>

namespace engram::conformance {
namespace {

int kind_of(const StageSpec& stage) { return host::open_plugin(stage.plugin).kind; }

// Only the stages that the plugin's answers depend on.
Setting trimmed(std::string description, Pipeline pipeline, const std::string& plugin) {
  auto& stages = pipeline.stages;
  const auto own = std::ranges::find(stages, plugin, &StageSpec::plugin);
  StageSpec spec = *own;
  const auto memory = std::ranges::find(stages, ENGRAM_KIND_MEMORY, kind_of);
  if (memory != stages.end()) stages.erase(std::max(own, memory) + 1, stages.end());
  std::erase_if(stages, [](const StageSpec& stage) { return kind_of(stage) == ENGRAM_KIND_WRITER; });
  return {std::move(description), std::move(pipeline), std::move(spec)};
}

// The plugin's namesake, then the shortest, then those with the fewest settings.
std::vector<std::pair<std::string, Pipeline>> plainest_first(const std::string& plugin) {
  std::vector<std::pair<std::string, Pipeline>> all;
  for (const std::string& name : Pipeline::installed()) all.emplace_back(name, Pipeline::find(name));
  std::ranges::sort(all, {}, [&](const auto& named) {
    std::size_t settings = 0;
    for (const StageSpec& stage : named.second.stages) settings += stage.options.size();
    return std::tuple(named.first != plugin, named.second.stages.size(), settings, named.first);
  });
  return all;
}

// Puts the plugin in the memory's place, or as early beside it as its needs allow. False if they are not met.
bool make_room(Pipeline& pipeline, const host::Stage& plugin, std::vector<std::string> needs) {
  auto& stages = pipeline.stages;
  const auto memory = std::ranges::find(stages, ENGRAM_KIND_MEMORY, kind_of);
  const bool is_memory = plugin.kind() == ENGRAM_KIND_MEMORY;
  const auto earliest = plugin.kind() == ENGRAM_KIND_WRITER ? memory + 1 : memory;
  auto place = stages.begin();
  for (; place < earliest || (!is_memory && !needs.empty() && place != stages.end()); ++place) {
    const host::Stage stage(*place);
    for (const int kind : {ENGRAM_PORT_PATTERN, ENGRAM_PORT_FIELD}) {
      for (const std::string& given : stage.schema().names(kind)) std::erase(needs, given);
    }
  }
  if (!needs.empty()) return false;
  stages.insert(is_memory ? stages.erase(memory) : place, {plugin.name(), {}});
  return true;
}

// Its required inputs, less what the host provides.
std::vector<std::string> needs_of(const host::Stage& plugin) {
  std::vector<std::string> needs = plugin.schema().names(ENGRAM_PORT_INPUT);
  for (const char* name : {"image", "key", "mask", "response", "to_source", "range", "path", "given_label"})
    std::erase(needs, name);
  if (plugin.kind() == ENGRAM_KIND_MEMORY) std::erase(needs, "label");
  return needs;
}

}  // namespace

std::vector<Setting> settings_for(const Request& request) {
  const std::string& name = request.plugin;
  if (!request.pipeline.empty()) return {trimmed("in " + request.pipeline, Pipeline::find(request.pipeline), name)};

  std::vector<Setting> settings;
  auto installed = plainest_first(name);
  for (const auto& [title, pipeline] : installed) {
    if (std::ranges::count(pipeline.stages, name, &StageSpec::plugin) > 0)
      settings.push_back(trimmed("in the pipeline " + title, pipeline, name));
  }
  const host::Stage plugin({name, {}});
  const std::vector<std::string> needs = needs_of(plugin);
  for (auto [title, pipeline] : installed) {
    if (std::ranges::count(pipeline.stages, name, &StageSpec::plugin) > 0 || !make_room(pipeline, plugin, needs))
      continue;
    settings.push_back(trimmed("put into the pipeline " + title, pipeline, name));
    break;
  }
  if (settings.empty() && plugin.kind() == ENGRAM_KIND_WRITER && !installed.empty()) {
    auto& [title, pipeline] = installed.front();
    make_room(pipeline, plugin, {});
    settings.push_back(trimmed("put into the pipeline " + title + ", with the key as its input", pipeline, name));
    settings.back().stand_ins = needs;
  }
  return settings;
}

}  // namespace engram::conformance
