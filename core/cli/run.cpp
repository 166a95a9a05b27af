// engram run.
#include "cli/settings.hpp"
#include "cli/terminal.hpp"

#include <algorithm>
#include <iostream>

namespace engram::cli {
namespace {

std::optional<std::string> next_line() {
  for (std::string line; std::getline(std::cin, line);) {
    if (line.ends_with('\r')) line.pop_back();
    if (!line.empty()) return line;
  }
  return std::nullopt;
}

struct Run : Command {
  std::string model_path;
  Inputs inputs;
  Outputs outputs;
  Settings settings;
  Format format = Format::table;
  bool fail_on_anomaly = false;

  void declare(const Arguments& arguments) override {
    arguments.required("MODEL", model_path, "", "A trained model");
    arguments.inputs(inputs);
    outputs.declare(arguments);
    arguments.optional("--mask", inputs.mask, "FILE_OR_DIR",
                       "Missing pixels (non-zero): one mask for all images, or one each");
    settings.declare(arguments);
    arguments.flag("--fail-on-anomaly", fail_on_anomaly, "Exit with status 3 if any image is anomalous");
    arguments.format(format);
    arguments.examples({"engram run people.engram photo.jpg --top 3",
                        "engram run restore.engram damaged --mask mask.png -o restored",
                        "engram run parts.engram - --format jsonl    (answers each path on standard input)"});
  }

  Exit run() override {
    Model model = Model::load(model_path);
    settings.apply(model);
    if (fail_on_anomaly && std::ranges::count(model.fields(), "anomalous") == 0) {
      throw Error(model_path + ": --fail-on-anomaly needs a model that detects anomalies.");
    }
    Printer printer(format);
    if (std::erase(inputs.paths, "-") > 0) {
      inputs.next_path = [&] {
        printer.flush();
        return next_line();
      };
    }

    bool failed = false;
    bool anomalous = false;
    const auto receive = [&](const Record& record) {
      printer.print(record);
      anomalous = anomalous || record.flag("anomalous").value_or(false);
      if (const auto error = record.text("error")) {
        failed = true;
        print_message(record.text("path").value_or("") + ": " + *error);
      }
    };
    model.run(inputs, receive, outputs.options());
    printer.flush();
    if (fail_on_anomaly && anomalous) return Exit::anomaly;
    return failed ? Exit::some_failed : Exit::done;
  }
};

}  // namespace

std::unique_ptr<Command> run_command() { return std::make_unique<Run>(); }

}  // namespace engram::cli
