#pragma once

#include <functional>
#include <string>
#include <vector>

namespace engram::host {

struct FolderContents {
  std::string folder;              // ends in a slash
  std::vector<std::string> files;  // sorted
  bool readable = true;
};

// Visits a folder and those below it in sorted order, each once however it is linked. Passes over hidden names, what
// operating systems leave behind, and Engram's own output. `root` ends in a slash.
void walk_folders(const std::string& root, const std::function<void(const FolderContents&)>& visit);

}  // namespace engram::host
