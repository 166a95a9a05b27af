#include "support/encoding.hpp"
#include "support/levels.hpp"

#include <engram/writer.hpp>

namespace {

// Black and white. A signed picture, such as a basis image, has zero as middle grey.
std::pair<float, float> range_to_show(std::span<const float> values) {
  constexpr float rounding_error = 1e-4F;
  const auto [least, most] = std::ranges::minmax(values);
  const float extent = std::max(-least, most);
  if (least < -rounding_error * extent) return {-extent, extent};
  return {0, std::max(most, 1.0F)};
}

struct Pictures {
  static constexpr engram::About about{.name = "pictures", .summary = "Saves the pictures of what a memory holds"};

  static void describe(engram::Schema& schema) {
    schema.input("picture", "Grey or RGB, from 0 to 1; stretched if it goes beyond");
    schema.file("picture", "8-bit PNG");
  }

  static void write(engram::Samples samples, engram::Destination out) {
    for (const engram::Sample& sample : samples) {
      const engram::Array picture = sample.find("picture");
      if (picture.size() == 0) continue;
      const std::vector<float> values = picture.floats();
      const engram::Shape shape{picture.height(), picture.width(), picture.channels()};
      const auto levels =
          engram::support::levels_of<std::uint8_t>({values.data(), engram::Type::f32, shape}, range_to_show(values));
      engram::write_png(out.path(sample, "picture", "png"), {levels.data(), engram::Type::u8, shape});
    }
  }
};

}  // namespace

ENGRAM_WRITER(Pictures)
