// Finds the files that a list's cells stand for, as the system that the list was typed on would.
#pragma once

#include <string>
#include <unordered_map>

namespace engram::host {

class ListFolder {
 public:
  // `path` is empty, or ends in a slash.
  explicit ListFolder(std::string path) : path_(std::move(path)) {}

  // If no file has the cell's exact name, backslashes divide folders, and a name stands for the only one that differs
  // from it in letter case or in how its accents are encoded.
  std::string path_of(const std::string& cell) const;

 private:
  using Names = std::unordered_map<std::string, std::string>;  // by folded name; empty if several share it

  const Names& names_in(const std::string& folder) const;

  std::string path_;
  mutable std::unordered_map<std::string, Names> folders_;
};

}  // namespace engram::host
