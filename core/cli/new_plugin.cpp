// engram new-plugin: copies a template from share/engram/templates, with the new plugin's name filled in.
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "host/catalogue.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>

namespace engram::cli {
namespace {

namespace fs = std::filesystem;

constexpr Index largest_template = 1 << 20;
constexpr std::size_t longest_name = 64;
constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";

void check_name(const std::string& name) {
  if (name.find_first_of(letters) != 0 || name.size() > longest_name ||
      name.find_first_not_of(std::string(letters) + "0123456789-_") != std::string::npos) {
    throw Error(
        fmt::format("a plugin cannot be named '{}'. Use up to {} lower-case letters, digits, - and _, "
                    "starting with a letter.",
                    name, longest_name));
  }
  for (const host::PluginFile& file : host::plugin_files()) {
    if (file.name == name && file.kind)
      throw Error(fmt::format("Engram has a {} named '{}'. Choose another name.", host::kind_name(*file.kind), name));
  }
}

std::string camel_case(const std::string& words) {
  std::string joined;
  bool starts_word = true;
  for (const char letter : words) {
    if (std::isalnum(letter) != 0) joined += starts_word ? static_cast<char>(std::toupper(letter)) : letter;
    starts_word = std::isalnum(letter) == 0;
  }
  return joined;
}

// Between double quotes, CMake and the shell need the same characters escaped.
std::string escaped(std::string path) {
  for (const std::string special : {"\\", "\"", "$", "`"}) boost::replace_all(path, special, "\\" + special);
  return path;
}

std::string shell_word(const std::string& path) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("/._-").find(c) != std::string_view::npos;
  };
  return std::ranges::all_of(path, is_plain) ? path : '"' + escaped(path) + '"';
}

struct NewPlugin : Command {
  std::string folder_name;
  std::string kind;

  void declare(const Arguments& arguments) override {
    arguments.required("NAME", folder_name, "", "The plugin's name, and the folder to write");
    arguments.choice("--kind", {"loader", "transform", "memory", "writer"}, "What the plugin is (required)",
                     [this](const std::string& chosen) { kind = chosen; });
    arguments.examples({"engram new-plugin mean-image --kind memory"});
  }

  Exit run() override {
    if (kind.empty()) throw Error("say what the plugin is, with --kind loader, transform, memory or writer.");
    fs::path folder = fs::path(folder_name).lexically_normal();
    if (!folder.has_filename()) folder = folder.parent_path();
    const std::string name = folder.filename();
    check_name(name);
    if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder)))
      throw Error(folder.string() + " exists already. Choose another name, or remove it.");

    for (const std::string& part : {std::string("common"), kind}) {
      for (const auto& entry : fs::directory_iterator(host::data_folder() / "templates" / part)) {
        const std::string target = folder / filled(entry.path().filename(), name);
        const std::string text = filled(std::string(host::read_file(entry.path(), largest_template).text), name);
        host::about(target, [&] { host::replace_file(target, std::array<std::string_view, 1>{text}); });
      }
    }
    print_next_steps(folder, name);
    return Exit::done;
  }

  std::string filled(std::string text, const std::string& name) const {
    boost::replace_all(text, "my-plugin", name);
    boost::replace_all(text, "MyPlugin", camel_case(name + "-" + kind));
    boost::replace_all(text, "ENGRAM_PREFIX", escaped(host::install_prefix()));
    return text;
  }

  void print_next_steps(const fs::path& folder, const std::string& name) const {
    const std::string example = kind == "loader" ? " " + shell_word(folder / "example.greys") : "";
    const std::string steps = fmt::format(
        "Wrote the {kind} {name}. Build it, check it and use it:\n\n"
        "  cmake -S {folder} -B {build} && cmake --build {build}\n"
        "  export ENGRAM_PLUGIN_PATH={path}\n"
        "  engram check-plugin {name}{example}\n"
        "  engram train {pipeline} IMAGES -o {name}.engram\n\n"
        "Its own test runs with: ctest --test-dir {build}\n",
        fmt::arg("kind", kind), fmt::arg("name", name), fmt::arg("folder", shell_word(folder)),
        fmt::arg("build", shell_word(folder / "build")), fmt::arg("path", shell_word(fs::absolute(folder) / "build")),
        fmt::arg("example", example), fmt::arg("pipeline", shell_word(folder / (name + ".toml"))));
    print_results(host::printable(steps, "\n"));
  }
};

}  // namespace

std::unique_ptr<Command> new_plugin_command() { return std::make_unique<NewPlugin>(); }

}  // namespace engram::cli
