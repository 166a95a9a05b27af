#include "cli/command.hpp"
#include "system/text.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

namespace engram::cli {
namespace {

// Names a misspelt command or option, and the nearest right one.
void refuse_unknown_words(CLI::App& app) {
  const auto chosen = app.get_subcommands();
  const std::vector<std::string> unknown = app.remaining(true);
  if (unknown.empty()) return;
  const std::string word = unknown.front().substr(0, unknown.front().find('='));
  std::vector<std::string> names;
  if (chosen.empty() && !word.starts_with('-')) {
    for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
    throw Error(fmt::format("there is no command '{}'.{}", word, host::suggestion(word, names)));
  }
  if (!word.starts_with('-') || word == "--") return;
  const CLI::App* command = chosen.empty() ? &app : chosen.front();
  for (const CLI::Option* option : command->get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  throw Error(fmt::format("{} has no option '{}'.{}", command->get_name(), word, host::suggestion(word, names)));
}

}  // namespace

void Arguments::examples(const std::vector<std::string>& lines) const {
  app_.footer("Examples:\n  " + host::joined(lines, "\n  "));
}

void Arguments::required(const std::string& name, std::string& value, const std::string& kind,
                         const std::string& help) const {
  app_.add_option(name, value, help)->type_name(kind)->required();
}

void Arguments::required(const std::string& name, std::vector<std::string>& values, const std::string& kind,
                         const std::string& help) const {
  app_.add_option(name, values, help)->type_name(kind)->required();
}

void Arguments::optional(const std::string& name, std::string& value, const std::string& kind,
                         const std::string& help) const {
  app_.add_option(name, value, help)->type_name(kind);
}

void Arguments::optional(const std::string& name, std::vector<std::string>& values, const std::string& kind,
                         const std::string& help) const {
  // A repeated option takes one value each time, so that it does not swallow the inputs after it.
  app_.add_option(name, values, help)->type_name(kind)->allow_extra_args(!name.starts_with('-'));
}

void Arguments::optional(const std::string& name, int& value, int least, const std::string& help) const {
  app_.add_option(name, value, help)->type_name("N")->check(CLI::Range(least, INT32_MAX).description(""));
}

void Arguments::choice(const std::string& name, const std::vector<std::string>& choices, const std::string& help,
                       const std::function<void(const std::string&)>& chosen) const {
  const auto check = [=](const std::string& typed) {
    const std::string word = host::lower_case(typed);
    if (std::ranges::count(choices, word) == 0)
      throw Error(fmt::format("{} cannot be '{}'.{}", name, typed, host::suggestion(word, choices)));
    chosen(word);
  };
  app_.add_option_function<std::string>(name, check, help)->type_name(host::joined(choices, "|"));
}

void Arguments::flag(const std::string& name, bool& value, const std::string& help) const {
  app_.add_flag(name, value, help);
}

void Arguments::format(Format& format) const {
  choice("--format", {"table", "jsonl", "csv"}, "How to print the results", [&format](const std::string& name) {
    if (name != "table") format = name == "csv" ? Format::csv : Format::jsonl;
  });
}

void Arguments::inputs(Inputs& inputs, bool are_required) const {
  app_.add_option("INPUT", inputs.paths, "Image files, folders or CSV lists")->type_name("")->required(are_required);
  choice("--labels", {"folder", "filename"},
         "Take each label from the name of the image's folder (the default) or file",
         [&inputs](const std::string& from) { inputs.label_by_file_name = from == "filename"; });
}

Exit dispatch(int argc, char** argv, const std::vector<CommandEntry>& commands) {
  CLI::App app("Engram classifies, reconstructs and inspects images with associative memories.", "engram");
  app.set_version_flag("--version", "engram " ENGRAM_VERSION);
  app.require_subcommand(0, 1);
  std::vector<std::pair<CLI::App*, std::unique_ptr<Command>>> declared;
  for (const CommandEntry& entry : commands) {
    auto& [subcommand, command] = declared.emplace_back(app.add_subcommand(entry.name, entry.summary), entry.make());
    command->declare(Arguments(*subcommand));
  }
  Arguments(app).examples({"engram train faces people/train -o people.engram", "engram run people.engram photo.jpg",
                           "engram train --help"});

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& asked_for_help) {
    app.exit(asked_for_help);
    return Exit::done;
  } catch (const CLI::ParseError& error) {
    refuse_unknown_words(app);
    const auto chosen = app.get_subcommands();
    throw Error(fmt::format("{}. See 'engram {}--help'.", error.what(),
                            chosen.empty() ? "" : chosen.front()->get_name() + " "));
  }
  for (const auto& [subcommand, command] : declared) {
    if (subcommand->parsed()) return command->run();
  }
  fmt::print(stderr, "{}", app.help());
  return Exit::failed;
}

}  // namespace engram::cli
