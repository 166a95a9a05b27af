#include "support/orientations.hpp"

#include <engram/transform.hpp>

namespace {

using namespace engram;
using support::Plane;

struct Gradients {
  static constexpr About about{.name = "gradients", .summary = "Histograms of edge direction over a grid of cells"};
  int cells = 7;
  float contrast = 0.3F;

  void describe(Schema& schema) {
    schema.option("cells", cells, "Cells along each side").between(1, 256).sets_size();
    schema.option("contrast", contrast, "The step, with white as 1, at which an edge counts half").at_least(1e-4);
  }

  void apply(Sample sample, Call /*call*/) const {
    const Plane picture(sample.key());
    const int width = picture.width - 1;
    const int height = picture.height - 1;

    // Roberts' cross sees texture one pixel wide, which central differences miss. Its axes are the diagonals.
    Plane falling(width, height);
    Plane rising(width, height);
    for (int y = 0; y < height; ++y) {
      const float* upper = picture.row(y);
      const float* lower = picture.row(y + 1);
      for (int x = 0; x < width; ++x) falling.row(y)[x] = lower[x + 1] - upper[x];
      for (int x = 0; x < width; ++x) rising.row(y)[x] = lower[x] - upper[x + 1];
    }

    const std::vector<float> histograms = support::orientation_histograms(falling, rising, cells, cells, contrast);
    std::ranges::transform(histograms, sample.put<std::uint8_t>("key", {cells, cells, support::directions}).begin(),
                           [](float value) { return static_cast<std::uint8_t>(255.5F * value); });
    sample.regrid(Affine::stretch(cells, cells, picture.width, picture.height));
    sample.remove("missing");
  }
};

}  // namespace

ENGRAM_TRANSFORM(Gradients)
