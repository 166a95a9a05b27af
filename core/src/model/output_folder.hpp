// Chooses where writers put their files: OUT/output/name.extension, never on an input or on another output.
#pragma once

#include "inputs/item.hpp"
#include "inputs/listing.hpp"
#include "system/files.hpp"

#include <map>
#include <mutex>
#include <set>
#include <unordered_set>

namespace engram::host {

class OutputFolder {
 public:
  explicit OutputFolder(const std::string& folder);

  // Keeps outputs out of the folders that these inputs are read from.
  void avoid(const Listing& listing);
  // Gives each of the item's samples an `output_name` that no other has. Call in input order.
  void name(Item& item);
  // Makes the folders that the path needs. Any thread may call it.
  std::string path(const Store& sample, const std::string& output, const std::string& group,
                   const std::string& extension);

 private:
  fs::path folder_for(const std::string& output);

  fs::path root_;
  std::set<std::string> input_folders_;
  std::unordered_set<std::uint64_t> taken_names_;  // hashed, to stay small
  std::map<std::uint64_t, Index> repeats_;
  std::mutex mutex_;
  std::map<std::string, fs::path> folders_;
};

}  // namespace engram::host
