// Options that several commands share.
#pragma once

#include "cli/command.hpp"

namespace engram::cli {

// --set, and its shorthands --threshold and --top.
class Settings {
 public:
  void declare(const Arguments& arguments);

  // To a Pipeline or a Model.
  template <class Target>
  void apply(Target& target) const {
    for (const auto& [setting, value] : pairs()) target.set(setting, value);
  }

 private:
  std::vector<std::pair<std::string, std::string>> pairs() const;

  std::vector<std::string> assignments_;
  std::string threshold_;
  std::string top_;
};

// -o and --report.
class Outputs {
 public:
  void declare(const Arguments& arguments);
  RunOptions options() const;

 private:
  std::string folder_;
  std::string report_;
};

}  // namespace engram::cli
