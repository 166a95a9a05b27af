#include "conformance/checklist.hpp"
#include "host/catalogue.hpp"
#include "host/stage.hpp"
#include "system/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace engram::conformance {
namespace {

std::string check_declarations(const std::string& name) {
  const host::Stage stage({name, {}});
  const engram_schema& schema = stage.schema();
  if (*stage.plugin().summary == '\0') throw Error("the summary is empty.");
  for (const host::OptionInfo& option : schema.options) {
    if (option.help.empty()) throw Error(fmt::format("the option '{}' has no help.", option.name));
    if (std::ranges::count(schema.options, option.name, &host::OptionInfo::name) > 1)
      throw Error(fmt::format("the option '{}' is declared twice.", option.name));
    if (option.name == "plugin" ||
        option.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") != std::string::npos)
      throw Error(fmt::format("a pipeline cannot set an option named '{}'. Use a lower-case word.", option.name));
  }
  for (const host::Port& port : schema.ports) {
    if (port.help.empty()) throw Error(fmt::format("'{}' has no help.", port.name));
  }
  // A model's pipeline spells out every default, so each must obey its own rule.
  const host::Stage with_defaults(stage.spec());
  return "";
}

Finding perform(const Check& check, const Request& request) {
  if (request.starting) request.starting(check.name);
  try {
    return {check.name, Result::passed, check.run()};
  } catch (const Skipped& skipped) {
    return {check.name, Result::skipped, skipped.reason};
  } catch (const std::exception& error) {
    // Training has a line for each image that failed.
    const std::string reason = error.what();
    return {check.name, Result::failed, reason.substr(0, reason.find('\n'))};
  }
}

}  // namespace

std::vector<Finding> check_plugin(const Request& request) {
  const bool is_loader = host::open_plugin(request.plugin).kind == ENGRAM_KIND_LOADER;
  if (!request.pipeline.empty() && !is_loader &&
      std::ranges::count(Pipeline::find(request.pipeline).stages, request.plugin, &StageSpec::plugin) == 0) {
    throw Error(fmt::format("{}: the pipeline has no stage '{}'.", request.pipeline, request.plugin));
  }
  std::vector findings{perform({"declarations", [&] { return check_declarations(request.plugin); }}, request)};
  const Checklist checks = is_loader ? loader_checks(request) : stage_checks(request);
  const Finding set_up = findings.emplace_back(perform(checks.front(), request));
  for (const Check& check : std::span(checks).subspan(1)) {
    findings.push_back(set_up.result == Result::passed
                           ? perform(check, request)
                           : Finding{check.name, Result::skipped, fmt::format("needs '{}'", set_up.check)});
  }
  return findings;
}

}  // namespace engram::conformance
