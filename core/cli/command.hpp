// What the commands share. Each command declares its arguments and returns the function that runs it.
#pragma once

#include "cli/printer.hpp"

#include <engram/model.hpp>

#include <functional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace engram::cli {

enum class Exit : std::uint8_t { done = 0, some_failed = 1, failed = 2, anomaly = 3 };

// One subcommand's arguments. Only arguments.cpp includes the parsing library, which is slow to compile.
class Arguments {
 public:
  explicit Arguments(CLI::App& app) : app_(app) {}

  void examples(const std::vector<std::string>& lines) const;
  // A name without a leading dash is positional. `kind` stands for the value in the help.
  void required(const std::string& name, std::string& value, const std::string& kind, const std::string& help) const;
  void required(const std::string& name, std::vector<std::string>& values, const std::string& kind,
                const std::string& help) const;
  void optional(const std::string& name, std::string& value, const std::string& kind, const std::string& help) const;
  void optional(const std::string& name, std::vector<std::string>& values, const std::string& kind,
                const std::string& help) const;
  void optional(const std::string& name, int& value, int least, const std::string& help) const;
  void choice(const std::string& name, const std::vector<std::string>& choices, const std::string& help,
              const std::function<void(const std::string&)>& chosen) const;
  void flag(const std::string& name, bool& value, const std::string& help) const;

  void format(Format& format) const;
  // INPUT... and --labels.
  void inputs(Inputs& inputs, bool are_required = true) const;

 private:
  CLI::App& app_;
};

struct Command {
  Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  virtual void declare(const Arguments& arguments) = 0;
  virtual Exit run() = 0;
};

struct CommandEntry {
  const char* name;
  const char* summary;
  std::unique_ptr<Command> (*make)();
};

// Parses the command line and runs the command that it names.
Exit dispatch(int argc, char** argv, const std::vector<CommandEntry>& commands);

std::unique_ptr<Command> train_command();
std::unique_ptr<Command> run_command();
std::unique_ptr<Command> evaluate_command();
std::unique_ptr<Command> add_command();
std::unique_ptr<Command> forget_command();
std::unique_ptr<Command> info_command();
std::unique_ptr<Command> pipelines_command();
std::unique_ptr<Command> plugins_command();
std::unique_ptr<Command> new_plugin_command();
std::unique_ptr<Command> check_plugin_command();

}  // namespace engram::cli
