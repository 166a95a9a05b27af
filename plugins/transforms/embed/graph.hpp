// ONNX Runtime computes a graph's declared outputs, and all of them. To get at inner layers, and to pay for no others,
// the graph is rewritten before the runtime sees it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace embed {

struct Subgraph {
  std::string model;  // in ONNX format
  std::string input;
  std::vector<std::int64_t> input_shape;  // 0 where the network takes any size
  std::vector<std::string> outputs;
  std::vector<std::string> weight_files;  // for weights kept outside the model, relative to its folder
};

// The part of an ONNX model that computes the named tensors, or its first output if none is named.
Subgraph cut_at(std::string_view model, std::vector<std::string> layers);

}  // namespace embed
