#include "host/stage.hpp"

#include "host/catalogue.hpp"
#include "host/services.hpp"
#include "system/text.hpp"

#include <fmt/format.h>

namespace engram::host {

Stage::Stage(const StageSpec& spec, const std::string& folder)
    : plugin_(&open_plugin(spec.plugin)),
      self_(
          nullptr, plugin_->destroy != nullptr ? plugin_->destroy : +[](void*) {}) {
  void* self = nullptr;
  if (plugin_->create != nullptr) check(plugin_->create(&self));
  self_.reset(self);
  schema_ = describe(&spec, folder);

  std::vector<std::string> names;
  names.reserve(schema_.options.size());
  for (const OptionInfo& option : schema_.options) names.push_back(option.name);
  for (const auto& [option, value] : spec.options) {
    if (schema_.option(option) != nullptr) continue;
    throw Error(fmt::format("{} has no option '{}'.{}", name(), option, suggestion(option, names)));
  }
  if (!schema_.complaint.empty()) throw Error(name() + "." + schema_.complaint);
}

engram_schema Stage::describe(const StageSpec* given, const std::string& folder) const {
  engram_schema schema{{}, {}, given, folder, ""};
  if (plugin_->describe != nullptr) check(plugin_->describe(self(), &schema));
  schema.given = nullptr;
  return schema;
}

StageSpec Stage::spec() const {
  StageSpec spec{name(), {}};
  for (const OptionInfo& option : describe(nullptr, "").options) spec.set(option.name, option.value.value_or("auto"));
  return spec;
}

void Stage::check(engram_status status) const {
  if (status == 0) return;
  // A loader's reason follows the file's name, which says enough.
  const std::string reason = services().failure();
  throw Error(kind() == ENGRAM_KIND_LOADER ? reason : name() + ": " + reason);
}

}  // namespace engram::host
