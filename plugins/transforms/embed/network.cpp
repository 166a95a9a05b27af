#include "network.hpp"

#include <engram/sdk/host.hpp>

#include <fmt/ranges.h>
#include <xxhash.h>
#include <opencv2/core.hpp>

#include <fstream>
#include <numeric>

namespace embed {
namespace {

namespace fs = std::filesystem;

// Class and register tokens that a vision transformer may put before those of the patches.
constexpr int most_extra_tokens = 8;

fs::path models_folder() { return fs::path(engram::data_folder()) / "models"; }

fs::path locate(const std::string& name) {
  if (fs::is_regular_file(name)) return name;
  if (name.find('/') != std::string::npos || name.ends_with(".onnx")) {
    throw engram::Error("there is no file " + name + ". Say where the network is with --set embed.network=FILE.");
  }
  fs::path provided = models_folder() / (name + ".onnx");
  if (fs::is_regular_file(provided)) return provided;
  throw engram::Error(
      fmt::format("the network {} is not in {}. Run ./bootstrap models, or name an ONNX file with "
                  "--set embed.network=FILE.",
                  name, models_folder().string()));
}

std::string contents(const fs::path& file) {
  if (!fs::is_regular_file(file)) throw engram::Error(file.string() + " is missing. Keep it beside the network.");
  engram::require_memory(3.0 * static_cast<double>(fs::file_size(file)));
  std::string bytes(fs::file_size(file), '\0');
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw engram::Error(file.string() + " cannot be read. Check its permissions.");
  }
  return bytes;
}

// The grid of square patches that accounts for all but a few of the tokens, or else a single row of them.
cv::Size token_grid(int tokens, cv::Size picture) {
  for (int patch = 1; patch <= std::min(picture.width, picture.height); ++patch) {
    const cv::Size grid = picture / patch;
    if (grid.area() <= tokens && tokens - grid.area() <= std::min(most_extra_tokens, grid.area())) return grid;
  }
  return {tokens, 1};
}

}  // namespace

Network::Network(const std::string& name, const std::vector<std::string>& layers,
                 const std::optional<std::string>& expected) {
  const fs::path file = locate(name);
  try {
    Subgraph part;
    std::uint64_t hash = 0;
    {
      const std::string model = contents(file);
      hash = XXH3_64bits(model.data(), model.size());
      part = cut_at(model, layers);
    }
    for (const std::string& weight_file : part.weight_files) {
      const std::string weights = contents(file.parent_path() / weight_file);
      hash = XXH3_64bits_withSeed(weights.data(), weights.size(), hash);
    }
    checksum_ = fmt::format("xxh3:{:016x}", hash);
    if (expected && *expected != checksum_) {
      throw engram::Error(fmt::format(
          "this is another network than the one trained with (checksum {}, not {}). Name that one with --set "
          "embed.network=FILE, or train again with embed.checksum=auto.",
          checksum_, *expected));
    }
    read_layout(part.input_shape);
    session_.emplace(models_folder() / "libonnxruntime.so", part, file.parent_path());
  } catch (const engram::Error& error) {
    throw engram::Error(file.string() + ": " + error.what());
  }
}

void Network::read_layout(const std::vector<std::int64_t>& shape) {
  const auto is_colour_axis = [&](int axis) { return shape[axis] == 1 || shape[axis] == 3; };
  if (shape.size() != 4 || shape[0] > 1 || (shape[1] != 0 && !is_colour_axis(1) && !is_colour_axis(3))) {
    throw engram::Error(
        fmt::format("its input is {} (0 is any size). Export it for one grey or colour image, as "
                    "1 x channels x height x width.",
                    fmt::join(shape, "x")));
  }
  channels_last_ = !is_colour_axis(1) && is_colour_axis(3);
  channels_ = shape[channels_last_ ? 3 : 1] == 1 ? 1 : 3;
  const int height_axis = channels_last_ ? 1 : 2;
  fixed_size_ = {static_cast<int>(shape[height_axis + 1]), static_cast<int>(shape[height_axis])};
}

std::vector<Grid> Network::run(const cv::Mat& picture) const {
  using Shape = std::array<std::int64_t, 4>;
  const cv::Mat pixels = picture.reshape(1, picture.size().area());
  cv::Mat input = channels_last_ ? pixels : cv::Mat(pixels.t());
  const Shape shape = channels_last_ ? Shape{1, picture.rows, picture.cols, channels_}
                                     : Shape{1, channels_, picture.rows, picture.cols};
  std::vector<Grid> grids;
  for (const Tensor& tensor : session_.value().run({input.ptr<float>(), input.total()}, shape)) {
    grids.push_back(grid_of(tensor, picture.size()));
  }
  return grids;
}

Grid Network::grid_of(const Tensor& tensor, cv::Size picture) const {
  const std::vector<int> shape(tensor.shape.begin(), tensor.shape.end());
  const int count = std::reduce(shape.begin(), shape.end(), 1, std::multiplies<>());
  if (count == 0) throw engram::Error("a layer is empty at this input size. Give a larger width and height.");
  const cv::Mat values(1, count, CV_32F, tensor.values);
  if (!cv::checkRange(values)) throw engram::Error("the network answered NaN or infinity. Check `mean` and `std`.");

  if (shape.size() == 4 && shape[0] == 1) {
    if (channels_last_) return {{shape[2], shape[1]}, values.reshape(1, shape[1] * shape[2]).clone()};
    return {{shape[3], shape[2]}, values.reshape(1, shape[1]).t()};
  }
  if (shape.size() == 3 && shape[0] == 1) {
    const cv::Size grid = token_grid(shape[1], picture);
    return {grid, values.reshape(1, shape[1]).rowRange(shape[1] - grid.area(), shape[1]).clone()};
  }
  return {{1, 1}, values.clone()};
}

}  // namespace embed
