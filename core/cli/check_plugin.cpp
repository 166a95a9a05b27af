// engram check-plugin.
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "conformance/conformance.hpp"
#include "model/record_data.hpp"
#include "system/text.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

namespace engram::cli {
namespace {

// A plugin that crashes has failed the check in hand. The message is made beforehand, since a handler can do little.
void report_a_crash_as(const std::string& message) {
  static std::string line;
  line = "engram: " + host::printable(message) + "\n";
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) {
    std::signal(signal, [](int /*signal*/) {
      [[maybe_unused]] const auto written = write(STDERR_FILENO, line.data(), line.size());  // NOLINT: reads only
      _exit(static_cast<int>(Exit::some_failed));
    });
  }
}

struct CheckPlugin : Command {
  conformance::Request request;
  Format format = Format::table;

  void declare(const Arguments& arguments) override {
    arguments.required("NAME", request.plugin, "", "The plugin to check");
    arguments.optional("INPUT", request.inputs.paths, "", "Images to use instead of drawn ones; a loader needs some");
    arguments.optional("--pipeline", request.pipeline, "PIPELINE", "The pipeline to check it in");
    arguments.format(format);
    arguments.examples({"ENGRAM_PLUGIN_PATH=mean-image/build engram check-plugin mean-image",
                        "engram check-plugin png scans", "engram check-plugin novelty --pipeline surfaces"});
  }

  Exit run() override {
    request.starting = [this](const std::string& check) {
      report_a_crash_as(fmt::format("{} crashed in the check '{}'.", request.plugin, check));
    };
    constexpr std::array words{"passed", "failed", "skipped"};
    std::array<int, words.size()> counts{};
    Printer printer(format);
    for (const conformance::Finding& finding : conformance::check_plugin(request)) {
      const auto result = static_cast<std::size_t>(finding.result);
      ++counts.at(result);
      printer.print(
          host::make_record({{"check", finding.check},
                             {"result", words.at(result)},
                             {"detail", finding.detail.empty() ? host::Json() : host::Json(finding.detail)}}));
    }
    printer.flush();
    const auto [passed, failed, skipped] = counts;
    print_message(fmt::format("{}: {} passed{}{}.", request.plugin, passed,
                              failed > 0 ? fmt::format(", {} failed", failed) : "",
                              skipped > 0 ? fmt::format(", {} could not be run", skipped) : ""));
    return failed > 0 ? Exit::some_failed : Exit::done;
  }
};

}  // namespace

std::unique_ptr<Command> check_plugin_command() { return std::make_unique<CheckPlugin>(); }

}  // namespace engram::cli
