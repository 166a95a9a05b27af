// Finds and opens plugin libraries: first in ENGRAM_PLUGIN_PATH, then beside the installed library.
#pragma once

#include <engram/abi.h>

#include <optional>
#include <string>
#include <vector>

namespace engram::host {

// "loader", "transform", "memory" or "writer".
std::string kind_name(int kind);

// A library that has been seen but not opened.
struct PluginFile {
  std::string name;
  std::string path;
  std::optional<int> kind;  // known for installed plugins, from their folder
  std::string shadowed_by;  // an earlier library of the same name
};

// In search order.
const std::vector<PluginFile>& plugin_files();

// A library stays open until exit. Functions that an older, shorter table lacks are null.
const engram_plugin& open_plugin(const PluginFile& file);
const engram_plugin& open_plugin(const std::string& name);

}  // namespace engram::host
