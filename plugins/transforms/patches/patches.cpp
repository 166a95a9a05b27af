#include "orientations.hpp"
#include "pooling.hpp"

#include <engram/sdk/opencv.hpp>
#include <engram/transform.hpp>

#include <opencv2/imgproc.hpp>

namespace {

using engram::support::in_grey;

// Gradients are taken at up to three sizes: full, half and quarter; a cell is one pixel of the last.
constexpr int scales = 3;
constexpr int cell = 4;

cv::Mat log_of(const cv::Mat& values, float floor) {
  cv::Mat result = cv::max(values.reshape(1), 0.0) + floor;
  cv::log(result, result);
  return result.reshape(values.channels());
}

// Brightness and, in colour, the two opponent axes, which vary less and so count for more.
cv::Mat tones_of(const cv::Mat& cells, float brightness) {
  if (cells.channels() == 1) return cells * brightness;
  const float third = brightness / 3;
  cv::Mat tones;
  cv::transform(cells, tones, cv::Matx33f(third, third, third, 2, -2, 0, 1, 1, -2));
  return tones;
}

// Which way the edges run, whatever their contrast once it is clear of noise: √(h / (Σh + noise)).
std::vector<cv::Mat> shape_features(const cv::Mat& image, cv::Size cells, const Pooling& pool) {
  std::vector<cv::Mat> features;
  cv::Mat grey = in_grey(image);
  for (int scale = 0; scale < scales; ++scale) {
    grey = resized(grey, cells * (cell >> scale));
    cv::Mat_<cv::Vec<float, directions>> strengths = orientations(grey, cell >> scale, false);
    for (auto& strength : strengths) {
      float total = 0.12F;
      for (const float part : strength.val) total += part;
      for (float& part : strength.val) part = 0.635F * std::sqrt(part / total + 0.002F);
    }
    features.push_back(pool(strengths));
  }
  features.push_back(pool(tones_of(resized(image, cells), 0.5F)));
  return features;
}

// The log of the RMS gradient of the log image: blind to exposure, and a speck is not averaged away.
std::vector<cv::Mat> texture_features(const cv::Mat& image, cv::Size cells, const Pooling& pool) {
  constexpr float darkest = 0.07F;
  const auto log_rms = [&](const cv::Mat& energy, double reach) {
    cv::Mat rms = pool(energy, reach);
    cv::sqrt(rms, rms);
    return log_of(rms, 0.005F);
  };
  const cv::Mat grey = log_of(in_grey(image), darkest);
  cv::Mat half;
  cv::pyrDown(grey, half);
  const cv::Mat fine = orientations(grey, cell, true);
  const cv::Mat tones = tones_of(log_of(resized(image, cells), darkest), 1);
  return {log_rms(fine, Pooling::narrow),
          log_rms(fine, Pooling::wide),
          log_rms(orientations(half, cell / 2, true), Pooling::narrow),
          tones,
          pool(tones),
          pool(tones, Pooling::wide)};
}

}  // namespace

struct Patches {
  static constexpr engram::About about{
      .name = "patches", .summary = "Describes each patch by its gradients and colour, at several scales"};
  std::string features = "shape";
  std::optional<double> white;

  void describe(engram::Schema& schema) {
    schema.option("features", features, "shape: edge directions, every 8 pixels; texture: edge energy, every 4")
        .one_of("shape|texture");
    schema.option("white", white, "The level that counts as white; auto is near the training images' brightest")
        .at_least(1e-9);
    schema.optional_input("missing", "Pixels to leave out");
  }

  // Dim pictures, and 12-bit data in 16-bit files, get the same features as bright ones.
  void learn(engram::Samples preview, engram::Call /*state*/) {
    if (white) return;
    double brightest = 0;
    for (const engram::Sample& sample : preview) {
      std::vector<float> values = sample.key().floats();
      const auto bright = values.end() - 1 - std::ssize(values) / 200;
      std::ranges::nth_element(values, bright);
      brightest = std::max<double>(brightest, *bright);
    }
    white = brightest > 1e-6 ? brightest : 1;
  }

  void apply(engram::Sample sample, engram::Call /*state*/) const {
    const engram::Array key = sample.key();
    const bool shape = features == "shape";
    const int step = shape ? 2 * cell : cell;
    const cv::Size grid(std::max(1, key.width() / step), std::max(1, key.height() / step));
    const cv::Size cells = grid * (step / cell);

    cv::Mat image;
    engram::support::picture_of(key).convertTo(image, CV_32F, 1 / (engram::white_of(key.type()) * white.value_or(1)));
    image = resized(image, cells * cell);
    const engram::Array missing = sample.find("missing");
    const Pooling pool(missing, cells);
    std::vector<cv::Mat> parts = shape ? shape_features(image, cells, pool) : texture_features(image, cells, pool);
    int channels = 0;
    for (cv::Mat& part : parts) {
      part = resized(part, grid).reshape(1, grid.area());
      channels += part.cols;
    }
    cv::hconcat(
        parts,
        engram::put_mat(sample, "key", engram::Type::f32, grid.height, grid.width, channels).reshape(1, grid.area()));
    if (missing) engram::put_mat(sample, "missing", pool.missing(grid));
    sample.regrid(engram::Affine::stretch(grid.width, grid.height, key.width(), key.height()));
  }
};

ENGRAM_TRANSFORM(Patches)
