#include "network.hpp"
#include "support/mats.hpp"

#include <engram/sdk/opencv.hpp>
#include <engram/transform.hpp>

#include <fmt/format.h>
#include <opencv2/imgproc.hpp>

#include <bit>
#include <charconv>
#include <sstream>

using embed::Grid;

namespace {

constexpr int usual_side = 224;

std::vector<std::string> split(const std::string& list) {
  std::vector<std::string> items;
  std::istringstream stream(list);
  for (std::string item; std::getline(stream >> std::ws, item, ',');) items.push_back(item);
  return items;
}

// One number for all channels, or three. A grey network gets their average.
cv::Scalar per_channel(const std::string& list, const char* option, int channels) {
  std::vector<double> numbers;
  bool valid = true;
  for (const std::string& item : split(list)) {
    const char* end = item.data() + item.size();
    const auto [stop, error] = std::from_chars(item.data(), end, numbers.emplace_back());
    valid = valid && stop == end && error == std::errc() && std::isfinite(numbers.back());
  }
  if (!valid || (numbers.size() != 1 && numbers.size() != 3)) {
    throw engram::Error(fmt::format("{} is '{}', but must be one number, or three with commas.", option, list));
  }
  if (numbers.size() == 1) return cv::Scalar::all(numbers[0]);
  if (channels == 1) return cv::Scalar::all((numbers[0] + numbers[1] + numbers[2]) / 3);
  return {numbers[0], numbers[1], numbers[2]};
}

// Averages along a side that shrinks and interpolates along one that grows.
cv::Mat resampled(const cv::Mat& picture, cv::Size size) {
  using engram::support::resized;
  const cv::Size smaller(std::min(size.width, picture.cols), std::min(size.height, picture.rows));
  return resized(resized(picture, smaller), size, cv::INTER_LINEAR);
}

// The share of each pixel of a picture of this size that is missing, or nothing if none is.
cv::Mat missing_share(const engram::Sample& sample, cv::Size size) {
  const engram::Array mask = sample.missing();
  if (!mask) return {};
  cv::Mat share;
  cv::Mat(engram::mat_of(mask) != 0).convertTo(share, CV_32F, 1.0 / 255);
  return resampled(share, size);
}

// All the layers' channels, on the finest of their grids.
Grid stacked(const std::vector<Grid>& layers) {
  const cv::Size size = std::ranges::max(layers, {}, [](const Grid& grid) { return grid.size.area(); }).size;
  std::vector<cv::Mat> parts;
  for (const Grid& layer : layers) {
    if (layer.size == size) {
      parts.push_back(layer.features);
      continue;
    }
    const cv::Mat coarse = layer.features.t();
    cv::Mat fine(coarse.rows, size.area(), CV_32F);
    for (int channel = 0; channel < coarse.rows; ++channel) {
      cv::resize(coarse.row(channel).reshape(1, layer.size.height), fine.row(channel).reshape(1, size.height), size);
    }
    parts.emplace_back(fine.t());
  }
  Grid all{size, {}};
  cv::hconcat(parts, all.features);
  return all;
}

}  // namespace

struct Embed {
  static constexpr engram::About about{.name = "embed", .summary = "Replaces the pixels by an ONNX network's features"};
  std::string network_name = "dinov2-small";
  std::string layers;
  std::optional<int> width;
  std::optional<int> height;
  std::string order = "rgb";
  std::string mean = "0.485,0.456,0.406";
  std::string deviation = "0.229,0.224,0.225";
  std::optional<int> bits;
  bool pool = false;
  int channels = 0;
  bool unit_length = false;
  std::optional<std::string> checksum;

  void describe(engram::Schema& schema) {
    schema.option("network", network_name, "An ONNX file, or the name of a network from ./bootstrap models")
        .file()
        .adjustable();
    schema.option("layers", layers, "The tensors to take, with commas; if none, the network's first output");
    schema.option("width", width, "Of the network's input; auto is its own, or 224").between(1, 4096).sets_size();
    schema.option("height", height, "Of the network's input; auto is its own, or 224").between(1, 4096).sets_size();
    schema.option("order", order, "The order of colours that the network expects").one_of("rgb|bgr");
    schema.option("mean", mean, "Subtracted from the pixels, with white as 1: one number, or three in that order");
    schema.option("std", deviation, "Then divides them: one number, or three");
    schema.option("bits", bits, "The bits in use in 16-bit images; auto follows the training images").between(1, 16);
    schema.option("pool", pool, "Average the grid into one vector");
    schema.option("channels", channels, "Average neighbouring channels down to this many; 0 keeps all").at_least(0);
    schema.option("unit_length", unit_length, "Scale each feature vector to length 1");
    schema.option("checksum", checksum, "Of the network, which is refused if it has another; auto records it");
    schema.optional_input("missing", "Pixels to hide from the network");
    schema.pattern("missing", "The mask on the features' grid, if there is one");
  }

  void learn(engram::Samples preview, engram::Call call) {
    prepare(call);
    checksum = network_->checksum();
    width = size_.width;
    height = size_.height;
    if (bits) return;
    double brightest = 0;
    for (const engram::Sample& sample : preview) {
      if (sample.key().type() != engram::Type::u16) continue;
      brightest = std::max(brightest, cv::norm(engram::mat_of(sample.key()), cv::NORM_INF));
    }
    bits = brightest > 0 ? std::max(8, static_cast<int>(std::bit_width(static_cast<unsigned>(brightest)))) : 16;
  }

  void prepare(engram::Call /*call*/) {
    if (network_) return;
    network_ = std::make_unique<embed::Network>(network_name, split(layers), checksum);
    const cv::Size fixed = network_->fixed_size();
    size_ = {side("width", width, fixed.width), side("height", height, fixed.height)};
    mean_ = per_channel(mean, "mean", network_->channels());
    deviation_ = per_channel(deviation, "std", network_->channels());
    if (std::min({deviation_[0], deviation_[1], deviation_[2]}) <= 0) throw engram::Error("std must be above 0.");
  }

  void apply(engram::Sample sample, engram::Call /*call*/) const {
    const engram::Array key = sample.key();
    const cv::Mat missing = missing_share(sample, size_);
    const cv::Mat picture = normalised(sample);
    // Attention carries every pixel everywhere, so what lies under a mask must not reach the network at all.
    if (!missing.empty()) cv::Mat(picture).setTo(0, missing > 0);

    const Grid grid = reduced(stacked(network_->run(picture)));
    const auto [columns, rows] = grid.size;
    std::copy_n(grid.features.ptr<float>(), grid.features.total(),
                sample.put<float>("key", {rows, columns, grid.features.cols}).begin());
    sample.regrid(engram::Affine::stretch(columns, rows, key.width(), key.height()));
    if (missing.empty()) return;
    if (grid.size.area() == 1) return sample.remove("missing");
    engram::put_mat(sample, "missing", resampled(missing, grid.size) > 0.25);
  }

 private:
  static int side(const char* option, std::optional<int> given, int fixed) {
    if (given && fixed > 0 && *given != fixed) {
      throw engram::Error(
          fmt::format("{} is {}, but this network takes only {}. Set it to auto.", option, *given, fixed));
    }
    return given.value_or(fixed > 0 ? fixed : usual_side);
  }

  cv::Mat normalised(const engram::Sample& sample) const {
    const engram::Array key = sample.key();
    double black = 0;
    double white = key.type() == engram::Type::u16 ? (1 << bits.value_or(16)) - 1 : engram::white_of(key.type());
    if (const engram::Array range = sample.find("range"); range && key.data() == sample.image().data()) {
      black = range.number(0);
      white = range.number(1);
    }
    cv::Mat picture;
    engram::support::picture_of(key).convertTo(picture, CV_32F, 1 / (white - black), -black / (white - black));
    picture = resampled(picture, size_);
    if (key.channels() != network_->channels()) {
      cv::cvtColor(picture, picture, key.channels() == 1 ? cv::COLOR_GRAY2RGB : cv::COLOR_RGB2GRAY);
    } else if (key.channels() == 3 && order == "bgr") {
      cv::cvtColor(picture, picture, cv::COLOR_RGB2BGR);
    }
    cv::subtract(picture, mean_, picture);
    cv::divide(picture, deviation_, picture);
    return picture;
  }

  Grid reduced(Grid grid) const {
    cv::Mat& features = grid.features;
    if (pool) {
      cv::reduce(features.clone(), features, 0, cv::REDUCE_AVG);
      grid.size = {1, 1};
    }
    if (channels > 0 && channels < features.cols) features = resampled(features, {channels, features.rows});
    for (int row = 0; unit_length && row < features.rows; ++row) cv::normalize(features.row(row), features.row(row));
    return grid;
  }

  std::unique_ptr<embed::Network> network_;
  cv::Size size_;
  cv::Scalar mean_;
  cv::Scalar deviation_;
};

ENGRAM_TRANSFORM(Embed)
