#include "evaluate/similarity.hpp"

#include "evaluate/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace engram::host {
namespace {

constexpr int ssim_window = 7;

// From 0 to 1, in steps of 1 / `steps` unless that is 1.
std::vector<float> levels_of(const Array& image, const Array& range, int channels, double steps) {
  std::vector<float> values = image.floats();
  if (image.channels() > channels) {
    for (std::size_t i = 0; i < values.size() / 3; ++i) {
      values[i] = 0.299F * values[3 * i] + 0.587F * values[3 * i + 1] + 0.114F * values[3 * i + 2];
    }
    values.resize(values.size() / 3);
  }
  const auto [black, span] = units_of(image, range);
  for (float& value : values) {
    const double level = std::clamp((value - black) / span, 0.0, 1.0);
    value = static_cast<float>(steps > 1 ? std::rint(level * steps) / steps : level);
  }
  return values;
}

double psnr_of(double squared_error, Index count) {
  if (count == 0) return std::nan("");
  return squared_error == 0 ? exact_psnr
                            : std::min(10 * std::log10(static_cast<double>(count) / squared_error), exact_psnr);
}

struct Moments {
  double x = 0;
  double y = 0;
  double squares = 0;
  double products = 0;

  static Moments of(double x, double y) { return {x, y, x * x + y * y, x * y}; }
  void add(const Moments& other, double weight) {
    x += weight * other.x;
    y += weight * other.y;
    squares += weight * other.squares;
    products += weight * other.products;
  }
  // (2 mx my + c1)(2 sxy + c2) / ((mx^2 + my^2 + c1)(sxx + syy + c2)), with sample covariances (Wang et al., 2004).
  double ssim(double count) const {
    constexpr double c1 = 0.01 * 0.01;
    constexpr double c2 = 0.03 * 0.03;
    const Moments means = of(x / count, y / count);
    const double covariance = (products - count * means.products) / (count - 1);
    const double variances = (squares - count * means.squares) / (count - 1);
    return (2 * means.products + c1) * (2 * covariance + c2) / ((means.squares + c1) * (variances + c2));
  }
};

// The mean over the channels and over every square window that fits in the image.
double mean_ssim(const std::vector<float>& a, const std::vector<float>& b, Index height, Index width, Index channels) {
  const Index side = std::min(height, width);
  const Index window = std::min<Index>(ssim_window, side - 1 + side % 2);
  if (window < 3) return std::nan("");
  const Index stride = width * channels;
  std::vector<Moments> columns(stride);  // each over the last `window` rows
  const auto add_row = [&](Index y, double weight) {
    for (Index i = 0; i < stride; ++i) columns[i].add(Moments::of(a[y * stride + i], b[y * stride + i]), weight);
  };
  double total = 0;
  for (Index y = 0; y < height; ++y) {
    add_row(y, 1);
    if (y + 1 < window) continue;
    for (Index i = 0; i < (width - window + 1) * channels; ++i) {
      Moments square;
      for (Index x = 0; x < window; ++x) square.add(columns[i + x * channels], 1);
      total += square.ssim(static_cast<double>(window * window));
    }
    add_row(y + 1 - window, -1);
  }
  return total / static_cast<double>((height - window + 1) * (width - window + 1) * channels);
}

}  // namespace

Similarity compare(const Array& truth, const Array& range, const Array& result, const Array& gap) {
  if (truth.width() != result.width() || truth.height() != result.height()) {
    throw Error(fmt::format("its reconstruction is {}x{}, but the true image is {}x{}.", result.width(),
                            result.height(), truth.width(), truth.height()));
  }
  const int channels = std::min(truth.channels(), result.channels());
  const std::vector<float> wanted = levels_of(truth, range, channels, white_of(truth.type()));
  const std::vector<float> got = levels_of(result, range, channels, white_of(truth.type()));

  const auto in_gap = gap.values<std::uint8_t>();
  const bool has_gap = gap && gap.width() == truth.width() && gap.height() == truth.height();
  double error = 0;
  double gap_error = 0;
  Index gap_count = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const double difference = static_cast<double>(got[i]) - wanted[i];
    error += difference * difference;
    if (!has_gap || in_gap[i / channels] == 0) continue;
    gap_error += difference * difference;
    ++gap_count;
  }
  if (std::isnan(error)) throw Error("its reconstruction has values that are not numbers.");
  return {psnr_of(error, std::ssize(got)), psnr_of(gap_error, gap_count),
          mean_ssim(wanted, got, truth.height(), truth.width(), channels)};
}

}  // namespace engram::host
