#include "support/encoding.hpp"

#include <engram/writer.hpp>

struct Mask {
  static constexpr engram::About about{.name = "mask", .summary = "Saves the anomalous or damaged regions as a mask"};
  std::string array = "found";

  void describe(engram::Schema& schema) {
    schema.option("array", array, "The 8-bit array to save");
    schema.input(array.c_str(), "Non-zero in the regions");
    schema.file("mask", "PNG: white in the regions, black elsewhere");
  }

  void write(engram::Samples samples, engram::Destination out) const {
    for (const engram::Sample& sample : samples) {
      if (const engram::Array mask = sample.find(array.c_str()))
        engram::write_png(out.path(sample, "mask", "png"), mask);
    }
  }
};

ENGRAM_WRITER(Mask)
