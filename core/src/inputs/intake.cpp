#include "inputs/intake.hpp"

#include "inputs/masks.hpp"

#include <algorithm>
#include <cmath>

namespace engram::host {
namespace {

constexpr int levels_per_8bit_level = 257;

// out[i] = convert(in[i * step])
template <class To, class From, class Convert>
void replace_image(Store& sample, std::span<const From> in, Index step, const Convert& convert) {
  const Array image = sample.find("image");
  const Tensor out = Tensor::zeros(type_of<To>(), {image.height(), image.width(), image.channels() / step});
  for (Index i = 0; i < std::ssize(in) / step; ++i) out.writable<To>()[i] = static_cast<To>(convert(in[i * step]));
  sample.set("image", out);
}

void mask_non_finite(Store& sample) {
  const Array image = sample.find("image");
  const auto values = image.values<float>();
  const auto is_finite = [](float value) { return std::isfinite(value); };
  if (std::ranges::all_of(values, is_finite)) return;
  if (std::ranges::none_of(values, is_finite)) throw Error("every pixel is NaN or infinite.");
  const Tensor mask = Tensor::zeros(Type::u8, {image.height(), image.width(), 1});
  for (Index i = 0; i < std::ssize(values); ++i) {
    if (!is_finite(values[i])) mask.writable<std::uint8_t>()[i / image.channels()] = UINT8_MAX;
  }
  merge_mask(mask.view, sample);
  const Array range = sample.find("range");
  const float black = range ? static_cast<float>(range.number()) : 0;
  replace_image<float>(sample, values, 1, [&](float value) { return is_finite(value) ? value : black; });
}

template <class T>
void merge_equal_channels(Store& sample) {
  const auto values = sample.find("image").values<T>();
  for (std::size_t i = 0; i < values.size(); i += 3) {
    if (values[i] != values[i + 1] || values[i] != values[i + 2]) return;
  }
  replace_image<T>(sample, values, 3, std::identity());
}

void check_form(Store& sample) {
  const Tensor* loaded = sample.tensor("image");
  if (loaded == nullptr || loaded->view.size() == 0) throw Error("the image has no pixels.");
  const Array image = loaded->view;
  const int rank = image.shape().rank();
  if (rank < 2 || rank > 3 || (image.channels() != 1 && image.channels() != 3)) {
    throw Error("the image is " + image.shape().text() + ", but must be height x width x 1 (grey) or 3 (RGB).");
  }
  if (image.type() != Type::u8 && image.type() != Type::u16 && image.type() != Type::f32) {
    throw Error("the image's pixels must be 8-bit, 16-bit or float.");
  }
  if (rank == 2)
    sample.set("image", {Array(image.data(), image.type(), {image.height(), image.width(), 1}), loaded->owner});
}

}  // namespace

void canonicalise(Store& sample) {
  check_form(sample);
  if (const Array mask = sample.find("mask")) {
    sample.remove("mask");
    merge_mask(mask, sample);
  }
  const Array image = sample.find("image");
  if (image.type() == Type::f32) mask_non_finite(sample);
  if (image.type() == Type::u16 && !sample.find("range")) {
    const auto values = image.values<std::uint16_t>();
    if (std::ranges::all_of(values, [](int value) { return value % levels_per_8bit_level == 0; })) {
      replace_image<std::uint8_t>(sample, values, 1, [](int value) { return value / levels_per_8bit_level; });
    }
  }
  if (image.channels() == 3)
    with_element(sample.find("image").type(), [&]<class T>(T) { merge_equal_channels<T>(sample); });
  sample.settle();
}

}  // namespace engram::host
