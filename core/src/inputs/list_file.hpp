// CSV lists of images, as OpenCV's samples and spreadsheets write them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace engram::host {

// Paths are those that ListFolder finds for the list's cells.
struct ListRow {
  std::string path;
  std::string label;     // empty if the list gives none
  std::string response;  // the paired image, if any
};

// Whether a text file's first rows name files that exist.
bool starts_like_list(const std::string& path);

// Errors give the row and the reason; the caller adds the list's name.
std::vector<ListRow> read_list(const std::string& path);
// The same from the file's bytes. `folder` is empty or ends in a slash.
std::vector<ListRow> parse_list(std::string_view file, const std::string& folder);

}  // namespace engram::host
