#include "orientations.hpp"

#include <engram/sdk/opencv.hpp>
#include <engram/transform.hpp>

#include <opencv2/imgproc.hpp>

namespace {

// Gradients are taken at full, half and quarter size; a cell is one pixel of the last.
constexpr int scales = 3;
constexpr int cell = 4;

cv::Mat resized(const cv::Mat& image, cv::Size size) {
  if (image.size() == size) return image;
  cv::Mat result;
  cv::resize(image, result, size, 0, 0, cv::INTER_AREA);
  return result;
}

cv::Mat grey_of(const cv::Mat& image) {
  if (image.channels() == 1) return image;
  cv::Mat grey;
  cv::cvtColor(image, grey, cv::COLOR_RGB2GRAY);
  return grey;
}

cv::Mat blurred(const cv::Mat& cells) {
  cv::Mat result;
  cv::GaussianBlur(cells, result, {5, 5}, 1.2, 1.2, cv::BORDER_REFLECT);
  return result;
}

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

// Averages cells with their neighbours, leaving out those that a missing pixel has touched.
class Pooling {
 public:
  Pooling(const engram::Array& missing, cv::Size cells) {
    if (!missing) return;
    cv::Mat touched;
    engram::mat_of(missing).convertTo(touched, CV_32F);
    cv::dilate(resized(touched, cells) > 0, spoilt_, cv::Mat());  // the coarsest gradient reaches the next cell
    cv::Mat(spoilt_ == 0).convertTo(known_, CV_32F, 1.0 / 255);
    known_ = blurred(known_);
  }

  cv::Mat operator()(const cv::Mat& cells) const {
    if (known_.empty()) return blurred(cells);
    cv::Mat kept = cv::Mat::zeros(cells.size(), cells.type());
    cells.copyTo(kept, spoilt_ == 0);
    cv::Mat weights;
    cv::merge(std::vector<cv::Mat>(cells.channels(), cv::max(known_, 1e-6)), weights);
    return blurred(kept) / weights;
  }

  // Positions that rest on too few cells to be compared with whole ones.
  cv::Mat missing(cv::Size grid) const { return resized(known_, grid) < 0.85; }

 private:
  cv::Mat spoilt_;
  cv::Mat known_;
};

// Which way the edges run, whatever their contrast once it is clear of noise: √(h / (Σh + noise)).
std::vector<cv::Mat> shape_features(const cv::Mat& image, cv::Size cells, const Pooling& pool) {
  std::vector<cv::Mat> features;
  cv::Mat grey = grey_of(image);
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
  constexpr float darkest = 0.04F;
  std::vector<cv::Mat> features;
  cv::Mat grey = log_of(grey_of(image), darkest);
  for (int scale = 0; scale < scales; ++scale) {
    if (scale > 0) cv::pyrDown(cv::Mat(grey), grey);
    cv::Mat energy = pool(orientations(grey, cell >> scale, true));
    cv::sqrt(energy, energy);
    features.push_back(log_of(energy, 0.005F));
  }
  features.push_back(pool(tones_of(log_of(resized(image, cells), darkest), 1)));
  return features;
}

}  // namespace

struct Patches {
  static constexpr engram::About about{
      .name = "patches", .summary = "Describes each patch by its gradients at three scales and its colour"};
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
    if (key.channels() != 1 && key.channels() != 3) throw engram::Error("it takes grey or colour pixels, not features");
    const bool shape = features == "shape";
    const int step = shape ? 2 * cell : cell;
    const cv::Size grid(std::max(1, key.width() / step), std::max(1, key.height() / step));
    const cv::Size cells = grid * (step / cell);

    cv::Mat image;
    engram::mat_of(key).convertTo(image, CV_32F, 1 / (engram::white_of(key.type()) * white.value_or(1)));
    image = resized(image, cells * cell);
    const engram::Array missing = sample.find("missing");
    const Pooling pool(missing, cells);
    std::vector<cv::Mat> parts = shape ? shape_features(image, cells, pool) : texture_features(image, cells, pool);
    for (cv::Mat& part : parts) part = resized(part, grid).reshape(1, grid.area());

    const int channels = scales * directions + key.channels();
    cv::hconcat(
        parts,
        engram::put_mat(sample, "key", engram::Type::f32, grid.height, grid.width, channels).reshape(1, grid.area()));
    if (missing) engram::put_mat(sample, "missing", pool.missing(grid));
    sample.regrid(engram::Affine::stretch(grid.width, grid.height, key.width(), key.height()));
  }
};

ENGRAM_TRANSFORM(Patches)
