// engram plugins: the libraries in reach, and what one plugin declares.
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "host/catalogue.hpp"
#include "model/record_data.hpp"

#include <algorithm>

namespace engram::cli {
namespace {

using host::Json;

// A shadowed library is never opened, so none of its code runs.
Json heading_of(const host::PluginFile& file) {
  Json heading{{"name", file.name}, {"kind", nullptr}, {"file", file.path}, {"summary", nullptr}, {"error", nullptr}};
  if (file.kind) heading["kind"] = host::kind_name(*file.kind);
  if (!file.shadowed_by.empty()) {
    heading["error"] = "shadowed by " + file.shadowed_by;
    return heading;
  }
  try {
    const engram_plugin& plugin = host::open_plugin(file);
    heading["kind"] = host::kind_name(plugin.kind);
    heading["summary"] = plugin.summary;
  } catch (const Error& error) {
    std::string_view reason = error.what();
    if (reason.starts_with(file.path + ": ")) reason.remove_prefix(file.path.size() + 2);
    heading["error"] = "refused: " + std::string(reason);
  }
  return heading;
}

void list_plugins(Format format) {
  Printer printer(format);
  Json unused = Json::array();
  for (const host::PluginFile& file : host::plugin_files()) {
    Json heading = heading_of(file);
    if (format == Format::table && !heading["error"].is_null()) {
      unused.push_back({{"file", file.path}, {"reason", heading["error"]}});
      continue;
    }
    if (format == Format::table) heading.erase("file");
    printer.print(host::make_record(heading));
  }
  printer.flush();
  if (!unused.empty()) print_summary(host::make_record({{"not_used", unused}}), format);
}

Json options_of(const engram_schema& schema) {
  Json options = Json::array();
  for (const host::OptionInfo& option : schema.options) {
    options.push_back({{"name", option.name},
                       {"default", option.value_text()},
                       {"values", option.rule()},
                       {"adjustable", (option.flags & ENGRAM_OPTION_ADJUSTABLE) != 0},
                       {"help", option.help}});
  }
  return options;
}

Json ports_of(const engram_schema& schema) {
  constexpr std::array roles{"input", "optional input", "pattern", "field", "file"};
  Json ports = Json::array();
  for (const host::Port& port : schema.ports)
    ports.push_back({{"name", port.name}, {"role", roles.at(port.kind)}, {"help", port.help}});
  return ports;
}

Json pipelines_using(const std::string& plugin) {
  std::vector<std::string> names = Pipeline::installed();
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::count(Pipeline::find(name).stages, plugin, &StageSpec::plugin) == 0;
  });
  return names;
}

void describe_plugin(const std::string& name, Format format) {
  const host::Stage stage({name, {}});
  Json description = heading_of(*std::ranges::find(host::plugin_files(), name, &host::PluginFile::name));
  description.erase("error");
  Json& shadows = description["shadows"] = Json::array();
  for (const host::PluginFile& file : host::plugin_files()) {
    if (file.name == name && !file.shadowed_by.empty()) shadows.push_back(file.path);
  }
  description["pipelines"] = pipelines_using(name);
  description["options"] = options_of(stage.schema());
  description["inputs_and_outputs"] = ports_of(stage.schema());
  print_summary(host::make_record(description), format);
}

struct Plugins : Command {
  std::string name;
  Format format = Format::table;

  void declare(const Arguments& arguments) override {
    arguments.optional("NAME", name, "", "The plugin to describe");
    arguments.format(format);
    arguments.examples({"engram plugins", "engram plugins olam"});
  }

  Exit run() override {
    if (name.empty())
      list_plugins(format);
    else
      describe_plugin(name, format);
    return Exit::done;
  }
};

}  // namespace

std::unique_ptr<Command> plugins_command() { return std::make_unique<Plugins>(); }

}  // namespace engram::cli
