// Pipelines as TOML files.
#include "host/stage.hpp"
#include "system/files.hpp"
#include "system/text.hpp"
#include "system/unicode.hpp"

#include <engram/limits.hpp>
#include <engram/pipeline.hpp>

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

namespace engram {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const toml::source_region& where, std::string_view reason) {
  throw Error(fmt::format("line {}: {}", where.begin.line, reason));
}

Value value_of(const std::string& name, const toml::node& node) {
  if (node.is_string()) return node.value_or(std::string());
  if (node.is_boolean()) return node.value_or(false);
  if (node.is_integer()) return static_cast<double>(node.value_or(Index{0}));
  if (node.is_floating_point()) return node.value_or(0.0);
  refuse(node.source(), name + " must be a number, true or false, or text in quotes.");
}

StageSpec stage_of(const toml::table& table) {
  StageSpec stage;
  for (const auto& [key, node] : table) {
    const std::string name = host::lower_case(key.str());
    if (name == "plugin")
      stage.plugin = host::value_text(value_of(name, node));
    else
      stage.set(name, value_of(name, node));
  }
  if (stage.plugin.empty()) refuse(table.source(), "this stage needs a line such as plugin = \"NAME\".");
  return stage;
}

Pipeline pipeline_of(const toml::table& document) {
  Pipeline pipeline;
  for (const auto& [key, node] : document) {
    const std::string name = host::lower_case(key.str());
    if (name == "description") {
      pipeline.description = host::value_text(value_of(name, node));
    } else if (name != "stage") {
      refuse(key.source(),
             fmt::format("'{}' is not part of a pipeline.{}", name, host::suggestion(name, {"description", "stage"})));
    } else if (!node.is_array_of_tables() || !pipeline.stages.empty()) {
      refuse(key.source(), "start each stage with [[stage]], in double brackets and lower case.");
    } else {
      for (const toml::node& stage : *node.as_array()) pipeline.stages.push_back(stage_of(*stage.as_table()));
    }
  }
  if (std::ssize(pipeline.stages) > limits::pipeline_stages) {
    throw Error(
        fmt::format("it has {} stages, over the limit of {}.", pipeline.stages.size(), limits::pipeline_stages));
  }
  return pipeline;
}

std::string toml_text(const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr) return host::value_text(value);
  std::ostringstream quoted;
  quoted << toml::toml_formatter(toml::value<std::string>(*text), toml::format_flags::allow_unicode_strings);
  return quoted.str();
}

}  // namespace

void StageSpec::set(const std::string& option, Value value) {
  const auto held = std::ranges::find_if(options, [&](const auto& pair) { return pair.first == option; });
  if (held != options.end())
    held->second = std::move(value);
  else
    options.emplace_back(option, std::move(value));
}

std::vector<std::string> Pipeline::installed() {
  std::vector<std::string> names;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(host::data_folder() / "pipelines", absent)) {
    if (entry.path().extension() == ".toml") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

Pipeline Pipeline::find(const std::string& name_or_path) {
  std::string path = name_or_path;
  if (path.find_first_of("./") == std::string::npos) {
    const fs::path shipped = host::data_folder() / "pipelines" / (host::lower_case(path) + ".toml");
    if (fs::exists(shipped))
      path = shipped;
    else if (!fs::is_regular_file(path))
      throw Error(fmt::format("there is no pipeline '{}'.{}", path, host::suggestion(path, installed())));
  }
  const std::string text =
      host::about(path, [&] { return host::utf8_text(host::read_file(path, limits::pipeline_bytes).text); });
  Pipeline pipeline = parse(text, path);
  pipeline.file = path;
  return pipeline;
}

Pipeline Pipeline::parse(std::string_view toml, const std::string& origin) {
  return host::about(origin, [&] {
    // Each dot in a key nests a table, and toml++ walks them recursively without a limit of its own.
    constexpr Index most_dots = 10'000;
    if (std::ranges::count(toml, '.') > most_dots)
      throw Error(fmt::format("it is over the limit of {} dots.", most_dots));
    try {
      return pipeline_of(toml::parse(toml));
    } catch (const toml::parse_error& error) {
      refuse(error.source(), fmt::format("{}. A pipeline is a TOML file.", error.description()));
    }
  });
}

Pipeline& Pipeline::set(const std::string& setting, const Value& value) {
  const std::size_t dot = setting.rfind('.');
  const bool qualified = dot != std::string::npos;
  const std::string option = qualified ? setting.substr(dot + 1) : setting;
  std::vector<StageSpec*> chosen;
  std::vector<std::string> plugins;
  for (StageSpec& stage : stages) {
    plugins.push_back(stage.plugin);
    if (qualified ? stage.plugin == setting.substr(0, dot)
                  : host::Stage({stage.plugin, {}}).schema().option(option) != nullptr) {
      chosen.push_back(&stage);
    }
  }
  if (chosen.empty() && qualified) {
    const std::string plugin = setting.substr(0, dot);
    throw Error(fmt::format("the pipeline has no stage '{}'.{}", plugin, host::suggestion(plugin, plugins)));
  }
  if (chosen.empty())
    throw Error(fmt::format("no stage of this pipeline ({}) has the option '{}'.", host::joined(plugins), option));
  if (chosen.size() > 1 && !qualified) {
    throw Error(
        fmt::format("several stages have '{0}'. Name one, as in --set {1}.{0}=VALUE.", option, chosen[0]->plugin));
  }
  for (StageSpec* stage : chosen) stage->set(option, value);
  return *this;
}

std::string Pipeline::toml() const {
  std::string text = "description = " + toml_text(description) + "\n";
  for (const StageSpec& stage : stages) {
    text += "\n[[stage]]\nplugin = " + toml_text(stage.plugin) + "\n";
    for (const auto& [option, value] : stage.options) text += option + " = " + toml_text(value) + "\n";
  }
  return text;
}

}  // namespace engram
