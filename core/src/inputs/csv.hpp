#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace engram::host {

using Cells = std::vector<std::string>;

// Calls `take` with each row's cells, trimmed and without the empty ones at its end, until it returns false.
// Errors, those of `take` too, give the row's number.
void each_csv_row(std::string_view text, char separator, const std::function<bool(const Cells&)>& take);

}  // namespace engram::host
