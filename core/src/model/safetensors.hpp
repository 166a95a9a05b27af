// Safetensors files, with a checksum for the header and for each array.
#pragma once

#include "arrays/store.hpp"

#include <map>

namespace engram::host {

struct TensorFile {
  std::map<std::string, std::string> metadata;
  Store tensors;
};

// The arrays are views of the mapped file. Small ones are verified now, large ones on first use.
TensorFile read_tensor_file(const std::string& path);
void write_tensor_file(const std::string& path, TensorFile file);

}  // namespace engram::host
