#pragma once

#include <memory>
#include <string>

namespace engram::host {

// Throws unless `bytes` more fit under the machine's, the container's and the process's limits.
// The error ends with `remedy`.
void require_memory(double bytes, const std::string& remedy = "");

// Never null.
std::shared_ptr<void> allocate_zeros(double bytes);

}  // namespace engram::host
