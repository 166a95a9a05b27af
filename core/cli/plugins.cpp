// engram plugins.
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "host/catalogue.hpp"
#include "model/record_data.hpp"

namespace engram::cli {
namespace {

host::Json heading_of(const host::PluginFile& file) {
  const engram_plugin& plugin = host::open_plugin(file);
  return {
      {"name", plugin.name}, {"kind", host::kind_name(plugin.kind)}, {"file", file.path}, {"summary", plugin.summary}};
}

struct Plugins : Command {
  std::string name;
  Format format = Format::table;

  void declare(const Arguments& arguments) override {
    arguments.optional("NAME", name, "", "The plugin to describe");
    arguments.format(format);
    arguments.examples({"engram plugins"});
  }

  Exit run() override {
    Printer printer(format);
    for (const host::PluginFile& file : host::plugin_files()) {
      if (name.empty() || file.name == name) printer.print(host::make_record(heading_of(file)));
    }
    printer.flush();
    return Exit::done;
  }
};

}  // namespace

std::unique_ptr<Command> plugins_command() { return std::make_unique<Plugins>(); }

}  // namespace engram::cli
