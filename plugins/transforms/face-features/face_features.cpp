// Two descriptions of a face, side by side. `shape` survives turns of the head and small shifts, but it is made of
// shading, so it counts only as far as the light is even. `texture` survives any light, but needs the same pose.
#include "filters.hpp"
#include "support/orientations.hpp"

#include <engram/transform.hpp>

#include <Eigen/Core>

namespace {

using namespace engram;
using support::directions;
using support::Plane;
using Features = Eigen::ArrayXf;
using Missing = std::span<const std::uint8_t>;  // empty for a whole face

constexpr int shape_columns = 4;
constexpr int shape_rows = 6;
constexpr int texture_cell = 4;  // pixels
constexpr float darkest = 1.0F / 255;

Eigen::Map<Features> values_of(Plane& plane) { return {plane.pixels.data(), std::ssize(plane.pixels)}; }

// Mean 0 and length 1, or all zeros.
Features standardised(const Features& features) { return (features - features.mean()).matrix().normalized(); }

// A cell without edges would speak against most faces. So, as far as it is missing, it takes the mean, which is silent.
void silence_missing(Features& features, const Plane& plane, Missing missing, int columns, int rows) {
  Features known = Features::Zero(features.size());
  for (Index y = 0; y < plane.height; ++y) {
    for (Index x = 0; x < plane.width; ++x) {
      const Index cell = y * rows / plane.height * columns + x * columns / plane.width;
      if (missing[y * plane.width + x] == 0) known.segment<directions>(cell * directions) += 1;
    }
  }
  known = (known / known.maxCoeff()).square();
  const float mean = (features * known).sum() / known.sum();
  features = mean + known * (features - mean);
}

Features histograms(const Plane& plane, Missing missing, int columns, int rows, float contrast) {
  const auto [across, down] = faces::gradient(plane);
  const std::vector<float> all = support::orientation_histograms(across, down, columns, rows, contrast);
  Features features = Features::Map(all.data(), std::ssize(all));
  if (!missing.empty()) silence_missing(features, plane, missing, columns, rows);
  return features;
}

// Faces are nearly symmetric, so a share of the mirror image stands in for the head turned the other way.
Features shape(const Plane& logarithm, Missing missing) {
  const Features seen = histograms(faces::blurred<3>(logarithm, 1), missing, shape_columns, shape_rows, 0.3F);
  Features both(seen.size());
  for (int cell = 0; cell < shape_columns * shape_rows; ++cell) {
    const int opposite = cell + shape_columns - 1 - 2 * (cell % shape_columns);
    for (int d = 0; d < directions; ++d) {
      const int reflected = (directions * 3 / 2 - d) % directions;
      both(cell * directions + d) = seen(cell * directions + d) + 0.4F * seen(opposite * directions + reflected);
    }
  }
  return standardised(both);
}

// Light multiplies the picture and varies slowly, so a band-pass filter on the logarithm removes it.
Features texture(const Plane& logarithm, Missing missing) {
  Plane detail = faces::blurred<1>(logarithm, 0.5F);
  Plane light = faces::blurred<6>(detail, 2);
  values_of(detail) -= values_of(light);
  return standardised(histograms(detail, missing, detail.width / texture_cell, detail.height / texture_cell, 0.2F));
}

// From the darkest and brightest of six patches in the middle of the face: 1 up to a ratio of 2, and 0 from 4 on.
float evenness(const Plane& face) {
  const Eigen::Map<const Eigen::ArrayXXf> pixels(face.pixels.data(), face.width, face.height);
  const int width = face.width / 4;
  const int height = face.height * 5 / 16;
  const auto patches =
      Eigen::Array<float, 3, 2>::NullaryExpr([&](Index column, Index row) {
        return pixels.block(face.width / 8 + column * width, face.height / 4 + row * height, width, height).mean() +
               darkest;
      }).eval();
  return std::clamp(4 * patches.minCoeff() / patches.maxCoeff() - 1, 0.0F, 1.0F);
}

// Twelve bits or fewer in a 16-bit file would all count as shadow beside `darkest`. This gain fills the unused bits.
float gain_for_depth(Plane& face) {
  const float unused_bits = std::floor(-std::log2(std::max(values_of(face).maxCoeff(), 1.0F / 256)));
  return unused_bits >= 4 ? std::exp2(unused_bits) : 1;
}

// Eight-bit grey pixels, if they are given, go through a table.
void take_logarithm(Plane& face, const Array& stored) {
  const auto logarithm = [](const auto& values) { return (values + darkest).log(); };
  if (!stored || stored.type() != Type::u8 || stored.channels() != 1) {
    values_of(face) = logarithm(values_of(face));
    return;
  }
  static const Features table = logarithm(Features::LinSpaced(256, 0, 255) / 255);
  std::ranges::transform(stored.values<std::uint8_t>(), face.pixels.begin(), [](Index level) { return table(level); });
}

struct FaceFeatures {
  static constexpr About about{.name = "face-features",
                               .summary = "Describes a cropped face so that pose and lighting matter little"};
  float texture_weight = 0.15F;

  void describe(Schema& schema) {
    schema.option("texture", texture_weight, "Weight of fine texture, with shape as 1; more suits harsh light")
        .at_least(0.001);
    schema.optional_input("missing", "Pixels to leave out");
  }

  void apply(Sample sample, Call /*call*/) const {
    Plane face(sample.key());
    if (std::min(face.width, face.height) < 16) throw Error("a face needs 16 pixels a side. Digitize it at 80x96");
    values_of(face) = values_of(face).max(0);
    if (sample.key().type() != Type::u8) values_of(face) *= gain_for_depth(face);
    Missing missing = sample.find("missing").values<std::uint8_t>();
    if (missing.size() != face.pixels.size()) missing = {};
    if (!missing.empty()) faces::fill_smoothly(face, missing);
    const float shape_weight = evenness(face);
    take_logarithm(face, missing.empty() ? sample.key() : Array());

    const Features coarse = std::sqrt(shape_weight) * shape(face, missing);
    const Features fine = std::sqrt(texture_weight) * texture(face, missing);
    Features both(coarse.size() + fine.size());
    both << coarse, fine;

    // Patterns are compared by correlation, so each may have its own scale.
    both = 128.5F + 127 * both / std::max(both.abs().maxCoeff(), 1e-9F);
    const auto key = sample.put<std::uint8_t>("key", {1, both.size(), 1});
    std::ranges::transform(both, key.begin(), [](float value) { return static_cast<std::uint8_t>(value); });
    sample.remove("missing");
  }
};

}  // namespace

ENGRAM_TRANSFORM(FaceFeatures)
