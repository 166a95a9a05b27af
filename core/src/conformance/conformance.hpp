// Tests a plugin against the rules of its kind, knowing only what it declares.
#pragma once

#include <engram/inputs.hpp>

namespace engram::conformance {

struct Request {
  std::string plugin;
  std::string pipeline{};  // if empty, an installed one that uses the plugin or gives what it needs
  Inputs inputs{};         // if empty, drawn images
  std::function<void(const std::string& check)> starting{};
};

enum class Result : std::uint8_t { passed, failed, skipped };

struct Finding {
  std::string check;
  Result result;
  std::string detail;
};

// One finding for each check that the plugin's kind has. Throws if the request itself is at fault.
std::vector<Finding> check_plugin(const Request& request);

}  // namespace engram::conformance
