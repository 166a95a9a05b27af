#include "conformance/specimens.hpp"

#include "arrays/stack.hpp"
#include "inputs/reader.hpp"
#include "model/steps.hpp"

#include <cmath>
#include <numeric>
#include <random>

namespace engram::conformance {
namespace {

constexpr int classes = 3;
constexpr int training_images = 15;
constexpr int usual_images = 3;

// A bright oval on black, with stripes whose direction gives its class.
host::Tensor drawing(const Shape& shape, Type type, int number) {
  host::Tensor pixels = host::Tensor::zeros(type, shape);
  std::minstd_rand random(number + 1);
  const auto centred = [](Index at, Index size) { return (2.0 * at + 1) / static_cast<double>(size) - 1; };
  with_element(type, [&]<class T>(T) {
    for (Index i = 0; i < shape.count(); ++i) {
      const double x = centred(i / shape[2] % shape[1], shape[1]);
      const double y = centred(i / shape[2] / shape[1], shape[0]);
      const double angle = number % classes;
      const double stripes = std::sin(9 * (x * std::cos(angle) + y * std::sin(angle)) + 0.05 * number);
      const double level = 0.6 + 0.25 * stripes + 1e-3 * static_cast<double>(random() % 100);
      pixels.writable<T>()[i] = static_cast<T>(x * x + y * y < 0.7 ? level * white_of(type) : 0);
    }
  });
  return pixels;
}

Image image_of(const host::Tensor& pixels, const std::string& name, const std::string& label = "") {
  return {.pixels = pixels.view, .label = label, .name = name, .owner = pixels.owner};
}

std::vector<Image> drawn_images() {
  std::vector<Image> images;
  for (int i = 0; i < training_images + usual_images; ++i) {
    // The last class comes late, so that `add` brings a new label.
    const int number = i < training_images ? i % 5 * classes + i / 5 : i;
    images.push_back(image_of(drawing({48, 40, 1}, Type::u8, number), "drawing " + std::to_string(i + 1),
                              std::string(1, static_cast<char>('a' + number % classes))));
  }
  return images;
}

std::vector<Image> given_images(const Inputs& inputs) {
  std::vector<Image> images;
  for (const host::Item& item : items_of(inputs, training_images + usual_images)) {
    if (!item.error.empty()) throw Error(item.source.text() + ": " + item.error);
    const auto sample = std::make_shared<host::Store>(item.samples.front());
    images.push_back({sample->find("image"), item.source.label, item.source.text(), sample->find("mask"),
                      sample->find("response"), sample});
  }
  return images;
}

Image with_a_gap(Image image) {
  const host::Tensor mask = host::Tensor::zeros(Type::u8, {image.pixels.height(), image.pixels.width(), 1});
  std::fill_n(mask.writable<std::uint8_t>() + mask.view.size() / 2, mask.view.size() / 8, 1);
  image.name = "a masked image";
  image.mask = mask.view;
  image.owner = std::make_shared<std::array<std::shared_ptr<const void>, 2>>(std::array{image.owner, mask.owner});
  return image;
}

// The same subject in a taller frame, so that it gets past stages that look for one.
Image with_more_rows(const Image& image) {
  std::vector<Index> rows(image.pixels.rows() * 3 / 2 + 1, -1);
  std::iota(rows.begin(), rows.begin() + image.pixels.rows(), 0);
  return image_of(host::select_rows(image.pixels, rows), "a taller image");
}

}  // namespace

Specimens specimens_of(const Inputs& inputs) {
  const std::vector<Image> images = inputs.paths.empty() ? drawn_images() : given_images(inputs);
  const Index spare = std::min<Index>(usual_images, std::ssize(images) / 2);
  const Shape grey{images.front().pixels.height(), images.front().pixels.width(), 1};
  return {{images.begin(), images.end() - spare},
          {images.end() - std::max<Index>(spare, 1), images.end()},
          {images.front(), with_a_gap(images.front()), image_of(host::Tensor::zeros(Type::u8, grey), "a black image"),
           image_of(drawing(grey, Type::u16, 1), "a 16-bit image"),
           image_of(drawing({grey[0], grey[1], 3}, Type::f32, 2), "a float colour image")},
          {image_of(drawing({1, 1, 1}, Type::u8, 0), "a 1x1 image"),
           image_of(drawing({2, 301, 3}, Type::u8, 0), "a 301x2 image"), with_more_rows(images.front())}};
}

std::vector<host::Tensor> misshapen_keys() {
  return {fenced_copy(drawing({1, 1, 1}, Type::u8, 0).view), fenced_copy(drawing({3, 97, 3}, Type::u16, 0).view),
          fenced_copy(drawing({33, 17, 5}, Type::f32, 0).view)};
}

Items items_of(const Inputs& inputs, Index most) {
  host::Listing listing(inputs, host::Split::train);
  const Index stride = std::max<Index>(1, listing.size() / most);
  listing.wanted = [=](Index position, Index index) { return position % stride == 0 && index < most; };
  const host::Loaders loaders;
  host::Reader reader(listing, loaders, nullptr);
  Items items;
  while (std::ssize(items) < most) {
    const Items more = reader.next(host::name_sample);
    if (more.empty()) break;
    items.insert(items.end(), more.begin(), more.end());
  }
  if (items.empty()) listing.refuse_as_empty();
  items.resize(std::min(std::ssize(items), most));
  return items;
}

}  // namespace engram::conformance
