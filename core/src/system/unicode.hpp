#pragma once

#include <string>
#include <string_view>

namespace engram::host {

// A text file as UTF-8 without a byte-order mark. It must be UTF-8, or UTF-16 with that mark.
std::string utf8_text(std::string_view file);

// Valid UTF-8 in Unicode's composed form. macOS spells the é of a file name as e and an accent, and keyboards do not.
std::string composed(std::string_view text);

// The same without letter case, for comparing names.
std::string folded(std::string_view text);

}  // namespace engram::host
