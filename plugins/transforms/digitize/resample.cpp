#include "resample.hpp"

#include <algorithm>
#include <cmath>

namespace engram::digitize {
namespace {

// ITU-R BT.601, as in OpenCV and Pillow.
constexpr std::array<float, 3> luma{0.299F, 0.587F, 0.114F};

// For each output position, `taps` weights of the input positions from `first` on.
struct Filter {
  int taps;
  std::vector<int> first;
  std::vector<float> weights;

  Filter(int from, int to) : first(to) {
    // A box as wide as the larger pixel, over inputs that are boxes themselves.
    const double step = static_cast<double>(from) / to;
    const double reach = std::max(step, 1.0) / 2;
    taps = from == to ? 1 : std::min(from, static_cast<int>(std::ceil(2 * reach)) + 1);
    weights.resize(static_cast<std::size_t>(to) * taps);
    for (int i = 0; i < to; ++i) {
      const double low = std::max((i + 0.5) * step - reach, 0.0);
      const double high = std::min((i + 0.5) * step + reach, static_cast<double>(from));
      first[i] = std::min(static_cast<int>(low), from - taps);
      for (int tap = 0; tap < taps; ++tap) {
        const double at = first[i] + tap;
        const double overlap = std::max(std::min(at + 1, high) - std::max(at, low), 0.0);
        weights[static_cast<std::size_t>(i) * taps + tap] = static_cast<float>(overlap / (high - low));
      }
    }
  }
};

template <class T>
ENGRAM_SIMD void blend_rows(const T* rows, Index length, const float* weights, int count, float* __restrict out) {
  for (Index x = 0; x < length; ++x) out[x] = weights[0] * static_cast<float>(rows[x]);
  for (int row = 1; row < count; ++row) {
    const float weight = weights[row];
    for (Index x = 0; x < length; ++x) out[x] += weight * static_cast<float>(rows[row * length + x]);
  }
}

ENGRAM_SIMD void to_grey(const float* rgb, Index count, float* __restrict grey) {
  for (Index x = 0; x < count; ++x)
    grey[x] = luma[0] * rgb[3 * x] + luma[1] * rgb[3 * x + 1] + luma[2] * rgb[3 * x + 2];
}

// With `Taps` known, the inner loop unrolls.
template <Index Channels, Index Taps = 0>
void blend_columns(const float* row, const Filter& filter, float* __restrict out) {
  if constexpr (Taps == 0) {
    if (filter.taps == 2) return blend_columns<Channels, 2>(row, filter, out);
    if (filter.taps == 3) return blend_columns<Channels, 3>(row, filter, out);
  }
  const Index taps = Taps > 0 ? Taps : filter.taps;
  const float* weights = filter.weights.data();
  for (const int first : filter.first) {
    std::array<float, Channels> sum{};
    for (Index tap = 0; tap < taps; ++tap, ++weights) {
      for (Index c = 0; c < Channels; ++c) sum[c] += *weights * row[(first + tap) * Channels + c];
    }
    out = std::copy(sum.begin(), sum.end(), out);
  }
}

}  // namespace

std::vector<float> resample(const Array& image, int height, int width, int channels) {
  const Filter down(image.height(), height);
  const Filter across(image.width(), width);
  const Index length = Index{image.width()} * image.channels();
  std::vector<float> row(length);
  std::vector<float> recoloured(channels == image.channels() ? 0 : Index{image.width()} * channels);
  std::vector<float> out(Index{height} * width * channels);

  for (Index y = 0; y < height; ++y) {
    const auto blend = [&]<class T>(std::span<const T> values) {
      blend_rows(values.data() + down.first[y] * length, length, &down.weights[y * down.taps], down.taps, row.data());
    };
    if (image.type() == Type::u8)
      blend(image.values<std::uint8_t>());
    else if (image.type() == Type::u16)
      blend(image.values<std::uint16_t>());
    else
      blend(image.values<float>());

    if (channels < image.channels()) to_grey(row.data(), image.width(), recoloured.data());
    for (std::size_t i = 0; channels > image.channels() && i < recoloured.size(); ++i) recoloured[i] = row[i / 3];
    const float* line = recoloured.empty() ? row.data() : recoloured.data();
    if (channels == 1)
      blend_columns<1>(line, across, &out[y * width]);
    else
      blend_columns<3>(line, across, &out[y * width * channels]);
  }
  return out;
}

}  // namespace engram::digitize
