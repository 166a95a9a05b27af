#include "support/encoding.hpp"
#include "support/levels.hpp"

#include <engram/writer.hpp>

struct NoveltyPicture {
  static constexpr engram::About about{.name = "novelty-picture", .summary = "Saves the novelty map as a grey picture"};
  double white = 0;

  void describe(engram::Schema& schema) {
    schema.option("white", white, "The novelty shown as white; 0 means twice the threshold").at_least(0);
    schema.input("map", "Novelty at each pixel");
    schema.input("map_threshold", "Shown as middle grey");
    schema.file("novelty", "PNG: 8-bit for an 8-bit input, otherwise 16-bit");
  }

  void write(engram::Samples samples, engram::Destination out) const {
    for (const engram::Sample& sample : samples) {
      if (!sample.has("map")) continue;
      const std::string path = out.path(sample, "novelty", "png");
      sample.image().type() == engram::Type::u8 ? save<std::uint8_t>(sample, path) : save<std::uint16_t>(sample, path);
    }
  }

 private:
  template <class Level>
  void save(const engram::Sample& sample, const std::string& path) const {
    const engram::Array map = sample.get("map");
    const double brightest = white > 0 ? white : 2 * sample.get("map_threshold").number();
    const std::vector<Level> levels = engram::support::levels_of<Level>(map, {0, brightest});
    engram::write_png(path, {levels.data(), engram::type_of<Level>(), map.shape()});
  }
};

ENGRAM_WRITER(NoveltyPicture)
