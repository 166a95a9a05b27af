#include "support/orientations.hpp"

#include <engram/transform.hpp>

namespace {

using namespace engram;
using support::directions;
using support::Plane;

struct Gradients {
  static constexpr About about{.name = "gradients",
                               .summary = "Histograms of edge direction over a grid of cells, for each channel"};
  int cells = 7;
  float contrast = 0.3F;

  void describe(Schema& schema) {
    schema.option("cells", cells, "Cells along each side").between(1, 256).sets_size();
    schema.option("contrast", contrast, "The step, with white as 1, at which an edge counts half").at_least(1e-4);
  }

  void apply(Sample sample, Call /*call*/) const {
    const Array key = sample.key();
    const std::vector<float> pixels = key.floats();
    const Index channels = key.channels();
    const Index stride = key.width() * channels;
    const auto features = sample.put<std::uint8_t>("key", {cells, cells, channels * directions});

    // Roberts' cross sees texture one pixel wide, which central differences miss. Its axes are the diagonals.
    Plane falling(key.width() - 1, key.height() - 1);
    Plane rising = falling;
    for (Index channel = 0; channel < channels; ++channel) {
      for (int y = 0; y < falling.height; ++y) {
        const float* upper = &pixels[y * stride + channel];
        const float* lower = upper + stride;
        for (Index x = 0; x < falling.width; ++x) {
          falling.row(y)[x] = lower[(x + 1) * channels] - upper[x * channels];
          rising.row(y)[x] = lower[x * channels] - upper[(x + 1) * channels];
        }
      }
      const std::vector<float> histograms = support::orientation_histograms(falling, rising, cells, cells, contrast);
      for (Index cell = 0; cell < Index{cells} * cells; ++cell) {
        std::transform(&histograms[cell * directions], histograms.data() + (cell + 1) * directions,
                       &features[(cell * channels + channel) * directions],
                       [](float value) { return static_cast<std::uint8_t>(255.5F * value); });
      }
    }
    sample.regrid(Affine::stretch(cells, cells, key.width(), key.height()));
    sample.remove("missing");
  }
};

}  // namespace

ENGRAM_TRANSFORM(Gradients)
