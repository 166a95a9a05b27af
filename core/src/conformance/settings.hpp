// The pipelines in which a transform, a memory or a writer can be checked.
#pragma once

#include "conformance/conformance.hpp"
#include "host/stage.hpp"

namespace engram::conformance {

struct Setting {
  std::string description;
  Pipeline pipeline;  // without writers, and ending with the plugin or the memory
  StageSpec plugin;
  // Inputs of a writer that no installed pipeline gives. It gets the key under these names.
  std::vector<std::string> stand_ins{};
};

// The requested pipeline. Otherwise the installed ones that use the plugin, then the plainest that gives what it needs.
std::vector<Setting> settings_for(const Request& request);

}  // namespace engram::conformance
