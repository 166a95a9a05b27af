// A check returns a remark or nothing, throws Skipped if it cannot be run, and throws anything else if it fails.
#pragma once

#include "conformance/conformance.hpp"

namespace engram::conformance {

struct Skipped {
  std::string reason;
};

struct Check {
  std::string name;
  std::function<std::string()> run;
};

// The first check sets up the others, which are not run unless it passes.
using Checklist = std::vector<Check>;

Checklist loader_checks(const Request& request);
// For a transform, a memory or a writer.
Checklist stage_checks(const Request& request);

}  // namespace engram::conformance
