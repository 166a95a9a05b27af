#include "support/deep_png.hpp"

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
      if (image) engram::support::write_deep_png(out.path(sample, "reconstruction", "png"), image, sample);
    }
  }
};

ENGRAM_WRITER(Reconstruction)
