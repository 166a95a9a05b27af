#include "evaluate/damage.hpp"

#include "evaluate/units.hpp"
#include "system/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numbers>
#include <random>

namespace engram::host {

// An image with black as 0 and white as 1.
struct Canvas {
  Index height;
  Index width;
  Index channels;
  std::vector<float> values;
  std::vector<std::uint8_t> lost;
  std::mt19937_64 engine;

  // The standard distributions differ between libraries.
  double uniform() { return std::ldexp(static_cast<double>(engine() >> 11U), -53); }
  float& at(Index y, Index x, Index channel) { return values[(y * width + x) * channels + channel]; }
  void blank(Index top, Index left, Index rows, Index columns) {
    for (Index y = top; y < top + rows; ++y) {
      std::fill_n(&lost[y * width + left], columns, 255);
      std::fill_n(&at(y, left, 0), columns * channels, 0.0F);
    }
  }
};

namespace {

Index part_of(Index whole, double share) { return std::lround(static_cast<double>(whole) * share); }

void block(Canvas& image, double share) {
  const Index rows = part_of(image.height, std::sqrt(share));
  const Index columns = part_of(image.width, std::sqrt(share));
  const Index top = part_of(image.height - rows, image.uniform());
  if (columns > 0) image.blank(top, part_of(image.width - columns, image.uniform()), rows, columns);
}

void bottom(Canvas& image, double share) {
  const Index rows = part_of(image.height, share);
  image.blank(image.height - rows, 0, rows, image.width);
}

void pixels(Canvas& image, double share) {
  for (Index pixel = 0; pixel < std::ssize(image.lost); ++pixel) {
    if (image.uniform() >= share) continue;
    image.lost[pixel] = 255;
    for (Index c = 0; c < image.channels; ++c) image.at(0, pixel, c) = static_cast<float>(image.uniform());
  }
}

void noise(Canvas& image, double sigma) {
  for (float& value : image.values) {
    const double radius = sigma * std::sqrt(-2 * std::log(1 - image.uniform()));  // Box and Muller
    value += static_cast<float>(radius * std::cos(2 * std::numbers::pi * image.uniform()));
  }
}

// Along one axis, on which neighbours lie `stride` values apart. The edge pixels repeat outwards.
void convolve(std::vector<float>& values, const std::vector<double>& kernel, Index length, Index stride) {
  const std::vector<float> before = values;
  const Index radius = std::ssize(kernel) / 2;
  for (Index i = 0; i < std::ssize(values); ++i) {
    const Index place = i / stride % length;
    double sum = 0;
    for (Index k = -radius; k <= radius; ++k) {
      sum += kernel[k + radius] * before[i + std::clamp(k, -place, length - 1 - place) * stride];
    }
    values[i] = static_cast<float>(sum);
  }
}

void blur(Canvas& image, double sigma) {
  const Index radius = std::lround(4 * sigma);
  std::vector<double> kernel;
  double total = 0;
  for (Index k = -radius; k <= radius; ++k) {
    total += kernel.emplace_back(std::exp(-static_cast<double>(k * k) / (2 * sigma * sigma)));
  }
  for (double& weight : kernel) weight /= total;
  convolve(image.values, kernel, image.width, image.channels);
  convolve(image.values, kernel, image.height, image.width * image.channels);
}

void shrink(Canvas& image, double factor) {
  const Index side = std::lround(factor);
  const auto average_square = [&](Index top, Index left, Index channel) {
    const Index rows = std::min(side, image.height - top);
    const Index columns = std::min(side, image.width - left);
    const auto value = [&](Index i) -> float& { return image.at(top + i / columns, left + i % columns, channel); };
    double sum = 0;
    for (Index i = 0; i < rows * columns; ++i) sum += value(i);
    for (Index i = 0; i < rows * columns; ++i) value(i) = static_cast<float>(sum / static_cast<double>(rows * columns));
  };
  for (Index top = 0; top < image.height; top += side) {
    for (Index left = 0; left < image.width; left += side) {
      for (Index channel = 0; channel < image.channels; ++channel) average_square(top, left, channel);
    }
  }
}

}  // namespace

struct Damage::Kind {
  const char* name;
  void (*apply)(Canvas&, double);
  double usual;
  double least;
  double most;
};

Damage::Damage(const std::string& spec, bool blind) : blind_(blind) {
  static constexpr std::array<Kind, 6> kinds{{{"block", block, 0.25, 0.001, 0.99},
                                              {"bottom", bottom, 0.5, 0.001, 0.99},
                                              {"pixels", pixels, 0.5, 0.001, 0.99},
                                              {"noise", noise, 0.1, 0.001, 1},
                                              {"blur", blur, 2, 0.1, 50},
                                              {"shrink", shrink, 4, 2, 64}}};
  if (spec.empty()) return;
  const std::string name = spec.substr(0, spec.find(':'));
  std::vector<std::string> names;
  for (const Kind& kind : kinds) {
    names.emplace_back(kind.name);
    if (name == kind.name) kind_ = &kind;
  }
  if (kind_ == nullptr) throw Error(fmt::format("there is no damage named '{}'.{}", name, suggestion(name, names)));

  amount_ = kind_->usual;
  if (name == spec) return;
  const char* end = spec.data() + spec.size();
  const auto parsed = std::from_chars(spec.data() + name.size() + 1, end, amount_);
  const bool in_range = amount_ >= kind_->least && amount_ <= kind_->most;
  if (parsed.ec != std::errc() || parsed.ptr != end || !in_range) {
    throw Error(fmt::format("the damage '{}' needs an amount from {} to {}, such as {}:{}.", spec, kind_->least,
                            kind_->most, name, kind_->usual));
  }
}

void Damage::apply(Store& sample) const {
  const Array clean = sample.find("image");
  const auto given = sample.find("mask").values<std::uint8_t>();
  if (kind_ == nullptr && given.empty()) return;

  const Units units = units_of(clean, sample.find("range"));
  Canvas image{clean.height(),
               clean.width(),
               clean.channels(),
               clean.floats(),
               std::vector<std::uint8_t>(clean.size() / clean.channels()),
               std::mt19937_64(hash_of(clean.data(), clean.bytes()))};
  for (float& value : image.values) value = static_cast<float>((value - units.black) / units.span);
  if (kind_ != nullptr) kind_->apply(image, amount_);
  for (Index pixel = 0; pixel < std::ssize(given); ++pixel) {
    if (given[pixel] != 0) image.blank(pixel / image.width, pixel % image.width, 1, 1);
  }

  const Tensor damaged = Tensor::zeros(clean.type(), clean.shape());
  with_element(clean.type(), [&]<class T>(T) {
    std::ranges::transform(image.values, damaged.writable<T>(), [&](double value) {
      if constexpr (std::is_floating_point_v<T>) return static_cast<T>(units.black + units.span * value);
      return static_cast<T>(std::lround(std::clamp(value, 0.0, 1.0) * white_of(type_of<T>())));
    });
  });
  sample.set("image", damaged);
  sample.set("key", damaged);

  if (std::ranges::count(image.lost, 255) == 0) return;
  const Tensor gap = Tensor::copy_of(Array(image.lost.data(), Type::u8, {image.height, image.width, 1}));
  sample.set("gap", gap);
  if (blind_) {
    sample.remove("mask");
  } else {
    sample.set("mask", gap);
  }
}

}  // namespace engram::host
