#pragma once

#include <engram/error.hpp>

#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace engram {

// Text is accepted for an option of any type: "0.5", "true", "auto".
using Value = std::variant<std::string, double, bool>;

struct StageSpec {
  std::string plugin;
  std::vector<std::pair<std::string, Value>> options;

  void set(const std::string& option, Value value);
};

// An optional loader, transforms, one memory, more transforms, then writers.
struct Pipeline {
  std::string description;
  std::vector<StageSpec> stages;
  std::string file;  // where it was read from, if anywhere

  // An installed pipeline's name, or the path of a TOML file.
  static Pipeline find(const std::string& name_or_path);
  static std::vector<std::string> installed();
  static Pipeline parse(std::string_view toml, const std::string& origin);

  // `setting` is PLUGIN.OPTION, or an OPTION that only one stage has. Values are checked when the pipeline is used.
  Pipeline& set(const std::string& setting, const Value& value);
  std::string toml() const;
};

}  // namespace engram
