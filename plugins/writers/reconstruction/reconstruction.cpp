#include "support/encoding.hpp"
#include "support/levels.hpp"

#include <engram/writer.hpp>

struct Reconstruction {
  static constexpr engram::About about{.name = "reconstruction", .summary = "Saves the reconstructed image"};

  static void describe(engram::Schema& schema) {
    schema.input("reconstruction", "The image to save");
    schema.file("reconstruction", "PNG: 8-bit for an 8-bit input, otherwise 16-bit");
  }

  static void write(engram::Samples samples, engram::Destination out) {
    for (const engram::Sample& sample : samples) {
      const engram::Array image = sample.find("reconstruction");
      if (!image) continue;
      const std::string path = out.path(sample, "reconstruction", "png");
      if (image.type() == engram::Type::f32) {
        const auto levels = engram::support::levels_of<std::uint16_t>(image, engram::support::display_range(sample));
        engram::write_png(path, {levels.data(), engram::Type::u16, image.shape()});
      } else {
        engram::write_png(path, image);
      }
    }
  }
};

ENGRAM_WRITER(Reconstruction)
