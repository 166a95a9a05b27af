#pragma once

#include <memory>
#include <string_view>

namespace engram::host {

// Throws unless `bytes` more fit under the machine's, the container's and the process's limits.
void require_memory(double bytes);

// Whether an error's text, perhaps passed on by a plugin, is about a lack of memory.
bool is_about_memory(std::string_view error);

// Never null.
std::shared_ptr<void> allocate_zeros(double bytes);

}  // namespace engram::host
