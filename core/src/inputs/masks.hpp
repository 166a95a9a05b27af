// Masks given by the user: one for all images, or a folder with one for each.
#pragma once

#include "inputs/companions.hpp"

#include <unordered_map>

namespace engram::host {

// A mask file as u8 (height x width x 1): 255 where the file is not zero.
Tensor load_mask(const std::string& path);

// Adds to the pixels that the sample's `mask` marks as missing.
void merge_mask(const Array& mask, Store& sample);

class Masks {
 public:
  // `path` may be empty.
  explicit Masks(const std::string& path);

  void apply(const Source& source, Store& sample) const;

 private:
  const std::string& file_for(const Source& source) const;

  std::string path_;
  bool one_file_ = false;
  Tensor shared_;  // if that file holds one image
  Companions files_;
  std::unordered_map<std::string, std::string> by_name_;  // lower-case path below the folder, without the extension
};

}  // namespace engram::host
