// Runs a network on ONNX Runtime. The library is opened when needed, so Engram builds and runs without it.
#pragma once

#include "graph.hpp"

#include <filesystem>
#include <memory>
#include <span>

namespace embed {

// An object of the runtime's, with the function that releases it.
using Handle = std::shared_ptr<void>;

struct Tensor {
  std::vector<std::int64_t> shape;
  float* values = nullptr;
  Handle owner;
};

class Runtime;

class Session {
 public:
  Session(const std::filesystem::path& library, const Subgraph& network, const std::filesystem::path& weights_folder);

  // One tensor for each of the network's outputs. Works on the calling thread alone, and on many at once.
  std::vector<Tensor> run(std::span<float> input, std::span<const std::int64_t> shape) const;

 private:
  std::shared_ptr<const Runtime> runtime_;
  Handle environment_;
  Handle memory_;
  Handle session_;
  std::string input_;
  std::vector<std::string> outputs_;
};

}  // namespace embed
