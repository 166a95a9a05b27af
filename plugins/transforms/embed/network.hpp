// An ONNX network, seen as a function from a picture to grids of features.
#pragma once

#include "runtime.hpp"

#include <opencv2/core/mat.hpp>

#include <optional>

namespace embed {

// Features at each position of a grid. cv::Mat's own channels stop at 512, so each position is a row.
struct Grid {
  cv::Size size;
  cv::Mat features;
};

class Network {
 public:
  // `name` is a file, or a network that ./bootstrap models provides. Another checksum than the expected is refused.
  Network(const std::string& name, const std::vector<std::string>& layers, const std::optional<std::string>& expected);

  const std::string& checksum() const { return checksum_; }
  int channels() const { return channels_; }
  // Zero along a side that may have any length.
  cv::Size fixed_size() const { return fixed_size_; }

  // One grid for each layer; a vector is a 1x1 grid. The picture is float32, with the network's channels.
  std::vector<Grid> run(const cv::Mat& picture) const;

 private:
  void read_layout(const std::vector<std::int64_t>& shape);
  Grid grid_of(const Tensor& tensor, cv::Size picture) const;

  std::string checksum_;
  bool channels_last_ = false;
  int channels_ = 3;
  cv::Size fixed_size_;
  std::optional<Session> session_;
};

}  // namespace embed
