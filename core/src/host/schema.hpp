// What a plugin declares, and the checking of the user's values against it.
#pragma once

#include <engram/abi.h>
#include <engram/pipeline.hpp>

#include <optional>

namespace engram::host {

struct OptionInfo {
  std::string name;
  std::string help;
  int type = ENGRAM_OPTION_TEXT;
  unsigned flags = 0;
  std::vector<std::string> choices;
  double least = 0;
  double most = 0;
  std::optional<Value> value;  // empty for auto

  // What it accepts, as "a whole number from 1 to 8, or auto".
  std::string rule() const;
  std::string value_text() const;
};

struct Port {
  int kind;  // ENGRAM_PORT_...
  std::string name;
  std::string help;
};

std::string value_text(const Value& value);

}  // namespace engram::host

struct engram_schema {
  std::vector<engram::host::OptionInfo> options;
  std::vector<engram::host::Port> ports;

  // Set while the plugin describes itself for the first time.
  const engram::StageSpec* given = nullptr;
  std::string folder;  // of the pipeline file
  std::string complaint;

  void declare(engram_option& option);
  const engram::host::OptionInfo* option(const std::string& name) const;
  std::vector<std::string> names(int port_kind) const;
};
