#include "support/encoding.hpp"

#include <engram/writer.hpp>

struct Map {
  static constexpr engram::About about{.name = "map", .summary = "Saves the novelty map's own values"};

  static void describe(engram::Schema& schema) {
    schema.input("map", "Novelty at each pixel");
    schema.file("map", "Float32 TIFF");
  }

  static void write(engram::Samples samples, engram::Destination out) {
    for (const engram::Sample& sample : samples) {
      if (const engram::Array map = sample.find("map")) engram::write_tiff(out.path(sample, "map", "tiff"), map);
    }
  }
};

ENGRAM_WRITER(Map)
