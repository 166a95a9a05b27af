// The table of services that plugins receive.
#pragma once

#include "arrays/store.hpp"

#include <functional>

namespace engram::host {

const engram_host& services();

// Behind engram_call::host_data: the services that depend on the model or the run.
struct CallServices {
  std::function<const char*(std::int32_t source)> source_path;
  std::function<std::string(const Store& sample, const char* output, const char* group, const char* extension)>
      output_path;
};

}  // namespace engram::host
