#include "support/encoding.hpp"
#include "support/levels.hpp"

#include <engram/writer.hpp>

using engram::Index;

struct Comparison {
  static constexpr engram::About about{
      .name = "comparison", .summary = "Saves the input, its reconstruction and their difference side by side"};

  static void describe(engram::Schema& schema) {
    schema.input("reconstruction", "The image to compare with the input");
    schema.file("comparison",
                "PNG: the input (masked pixels in black), the reconstruction, and their absolute difference");
  }

  static void write(engram::Samples samples, engram::Destination out) {
    for (const engram::Sample& sample : samples) {
      const engram::Array result = sample.find("reconstruction");
      if (!result || result.shape() != sample.image().shape()) continue;
      const auto picture = side_by_side(sample, result);
      engram::write_png(
          out.path(sample, "comparison", "png"),
          {picture.data(), engram::Type::u8, {result.height(), Index{3} * result.width(), result.channels()}});
    }
  }

  static std::vector<std::uint8_t> side_by_side(const engram::Sample& sample, const engram::Array& result) {
    const auto range = engram::support::display_range(sample);
    auto before = engram::support::levels_of<std::uint8_t>(sample.image(), range);
    const auto after = engram::support::levels_of<std::uint8_t>(result, range);
    const auto mask = sample.find("mask").values<std::uint8_t>();
    const Index channels = result.channels();
    for (Index pixel = 0; pixel < std::ssize(mask); ++pixel) {
      if (mask[pixel] != 0) std::fill_n(&before[pixel * channels], channels, 0);
    }

    const Index line = result.width() * channels;
    std::vector<std::uint8_t> picture(3 * before.size());
    auto next = picture.begin();
    for (Index first = 0; first < std::ssize(before); first += line) {
      const std::span left(&before[first], line);
      const std::span middle(&after[first], line);
      next = std::ranges::copy(left, next).out;
      next = std::ranges::copy(middle, next).out;
      next = std::ranges::transform(left, middle, next, [](int a, int b) { return std::abs(a - b); }).out;
    }
    return picture;
  }
};

ENGRAM_WRITER(Comparison)
