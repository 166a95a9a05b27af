#include <engram/transform.hpp>

#include <cmath>

using engram::Index;

// Adds one fixed region to every sample's mask. The model keeps the region, so the file is needed only to train.
struct Ignore {
  static constexpr engram::About about{.name = "ignore", .summary = "Masks the same region of every image"};
  std::string region;

  void describe(engram::Schema& schema) {
    schema.option("region", region, "An image that is non-zero where nothing is to be learnt or found").file();
  }

  void learn(engram::Samples preview, engram::Call state) const {
    if (region.empty()) return;
    engram::load_image(region, state);
    const engram::Array drawn = state.get("image");
    const std::vector<float> values = drawn.floats();
    const auto hidden = state.put<std::uint8_t>("region", {drawn.height(), drawn.width(), 1});
    for (Index i = 0, channels = drawn.channels(); i < std::ssize(values); ++i) {
      if (values[i] != 0) hidden[i / channels] = 1;
    }
    for (const char* loaded : {"image", "mask", "range"}) state.remove(loaded);

    if (std::ranges::count(hidden, 0) == 0) {
      throw engram::Error(region + " hides everything. Make it black where the image is to be inspected.");
    }
    const auto fits = [&](const engram::Sample& sample) {
      const engram::Array image = sample.image();
      return std::abs(std::log(1.0 * image.width() * drawn.height() / image.height() / drawn.width())) < 0.05;
    };
    if (std::ranges::none_of(preview, fits)) {
      throw engram::Error(region + " has other proportions than the images. Draw it over one of them.");
    }
  }

  void apply(engram::Sample sample, engram::Call state) const {
    const engram::Array hidden = state.find("region");
    if (!hidden) return;
    const Index height = sample.image().height();
    const Index width = sample.image().width();
    const auto given = sample.find("mask").values<std::uint8_t>();
    const auto mask = sample.put<std::uint8_t>("mask", {height, width, 1});
    std::ranges::copy(given, mask.begin());

    std::vector<Index> columns(width);
    for (Index x = 0; x < width; ++x) columns[x] = (2 * x + 1) * hidden.width() / (2 * width);
    for (Index y = 0; y < height; ++y) {
      const auto row = hidden[(2 * y + 1) * hidden.height() / (2 * height)].values<std::uint8_t>();
      for (Index x = 0; x < width; ++x) {
        if (row[columns[x]] != 0) mask[y * width + x] = 255;
      }
    }
  }
};

ENGRAM_TRANSFORM(Ignore)
