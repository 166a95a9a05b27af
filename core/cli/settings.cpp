#include "cli/settings.hpp"

#include "cli/terminal.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace engram::cli {

void Settings::declare(const Arguments& arguments) {
  arguments.optional("--set", assignments_, "PLUGIN.OPTION=VALUE",
                     "Change an option; 'engram plugins PLUGIN' lists them");
  arguments.optional("--threshold", threshold_, "X",
                     "The threshold for anomalies or strangers, instead of the learnt one");
  arguments.optional("--top", top_, "K", "List the K best labels");
}

std::vector<std::pair<std::string, std::string>> Settings::pairs() const {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const std::string& assignment : assignments_) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos) throw Error("--set " + assignment + ": write it as PLUGIN.OPTION=VALUE.");
    pairs.emplace_back(host::lower_case(host::trimmed(assignment.substr(0, equals))), assignment.substr(equals + 1));
  }
  if (!threshold_.empty()) pairs.emplace_back("threshold", threshold_);
  if (!top_.empty()) pairs.emplace_back("top", top_);
  return pairs;
}

void Outputs::declare(const Arguments& arguments) {
  arguments.optional("-o,--output", folder_, "DIR", "Write the pipeline's pictures under this folder");
  arguments.optional("--report", report_, "FILE.html", "Write one page that shows the results");
}

RunOptions Outputs::options() const {
  RunOptions options{folder_, {}, progress_line("answering")};
  if (report_.empty()) return options;
  // A report is written by the plugin that is named after its extension.
  const std::string extension = host::lower_case(host::fs::path(report_).extension().string());
  if (extension.size() < 2) throw Error("--report " + report_ + ": the name needs an extension, such as .html.");
  options.writers.push_back({extension.substr(1), {{"file", report_}}});
  return options;
}

}  // namespace engram::cli
