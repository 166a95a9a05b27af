#include "support/encoding.hpp"
#include "support/heat_overlay.hpp"

#include <engram/writer.hpp>

struct Overlay {
  static constexpr engram::About about{.name = "overlay", .summary = "Draws novelty and its regions over the image"};

  static void describe(engram::Schema& schema) {
    schema.input("map", "Novelty at the image's size");
    schema.input("map_threshold", "Sets the colours");
    schema.input("found", "The regions to outline");
    schema.file("overlay", "PNG: yellow near the threshold, red well above it");
  }

  static void write(engram::Samples samples, engram::Destination out) {
    for (const engram::Sample& sample : samples) {
      if (!sample.has("map")) continue;
      const std::vector<std::uint8_t> rgb = engram::support::heat_overlay(sample);
      const engram::Shape shape{sample.image().height(), sample.image().width(), 3};
      engram::write_png(out.path(sample, "overlay", "png"), {rgb.data(), engram::Type::u8, shape});
    }
  }
};

ENGRAM_WRITER(Overlay)
