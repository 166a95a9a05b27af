#pragma once

#include <string>
#include <string_view>

namespace engram::host {

// A text file as UTF-8 without a byte-order mark. It must be UTF-8, or UTF-16 with that mark.
std::string utf8_text(std::string_view file);

}  // namespace engram::host
