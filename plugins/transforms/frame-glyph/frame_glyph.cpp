#include "extent.hpp"
#include "polarity.hpp"

#include <engram/transform.hpp>

namespace {

using namespace engram;
using support::Plane;

// Moments suit handwriting, whose strokes stray. The outline suits solid objects, and keeps their texture.
constexpr int channels = 2;

// The means of squares of factor x factor pixels, inside a blank margin one pixel wide.
Plane reduced(const Plane& ink, int factor) {
  Plane small((ink.width + factor - 1) / factor + 2, (ink.height + factor - 1) / factor + 2);
  const float share = 1 / static_cast<float>(factor * factor);
  for (int y = 0; y < ink.height; ++y) {
    const float* line = ink.row(y);
    for (int offset = 0; offset < factor; ++offset) {
      float* out = small.row(y / factor + 1) + 1;
      for (int x = offset; x < ink.width; x += factor) *out++ += share * line[x];
    }
  }
  return small;
}

// Fills one channel, bilinearly; beyond the picture, its edge repeats.
void resample(const Plane& from, const Affine& to_from, int size, float* out) {
  const auto locate = [](double at, int count) {
    at = std::clamp(at, 0.0, count - 1.0);
    const int before = std::min(static_cast<int>(at), count - 2);
    return std::pair(before, static_cast<float>(at - before));
  };
  for (int y = 0; y < size; ++y) {
    const auto [start, level] = to_from(0, y);  // rows map to rows
    const auto [top, down] = locate(level, from.height);
    const float* upper = from.row(top);
    const float* lower = from.row(top + 1);
    for (int x = 0; x < size; ++x, out += channels) {
      const auto [left, along] = locate(start + to_from.m[0] * x, from.width);
      const float above = upper[left] + along * (upper[left + 1] - upper[left]);
      const float below = lower[left] + along * (lower[left + 1] - lower[left]);
      *out = above + down * (below - above);
    }
  }
}

struct FrameGlyph {
  static constexpr About about{
      .name = "frame-glyph", .summary = "Finds a glyph in either ink, and frames it by its moments and by its outline"};
  int size = 30;
  double deskew = 0.7;
  std::string shade = "either";

  void describe(Schema& schema) {
    schema.option("size", size, "Side of the square frames, in pixels").between(4, 1024).sets_size();
    schema.option("deskew", deskew, "Share of the slant to remove").between(0, 1);
    schema.option("ink", shade, "The glyphs' shade; either decides for each picture").one_of("either|dark|light");
  }

  // Spans 4.5 standard deviations of the longer axis. The shorter one is widened only half way to a square, which evens
  // out wide and narrow hands but keeps I apart from O.
  Affine by_moments(const glyph::Moments& ink) const {
    const double slant = deskew * std::clamp(ink.xy / ink.yy, -1.0, 1.0);
    const double width = std::sqrt(ink.xx - 2 * slant * ink.xy + slant * slant * ink.yy);
    const double height = std::sqrt(ink.yy);
    const double longer = std::max(width, height);
    const double step_x = 4.5 * std::sqrt(longer * width) / size;
    const double step_y = 4.5 * std::sqrt(longer * height) / size;
    const double middle = (size - 1) / 2.0;
    return Affine{{step_x, slant * step_y, ink.x, 0, step_y, ink.y}} * Affine{{1, 0, -middle, 0, 1, -middle}};
  }

  // Keeps the glyph's proportions, with a pixel to spare on each side. A glyph that nearly fits is not resampled.
  Affine by_box(const glyph::Box& box) const {
    double step = std::max(box.width, box.height) / (size - 2.0);
    if (std::abs(step - 1) < 0.08) step = 1;
    const auto origin = [&](int first, int length) {
      const double exact = first + (length - 1 - step * (size - 1)) / 2;
      return step == 1 ? std::floor(exact) : exact;
    };
    return {{step, 0, origin(box.x, box.width), 0, step, origin(box.y, box.height)}};
  }

  void apply(Sample sample, Call call) const {
    Plane picture(sample.key());
    const Array mask = sample.missing();
    if (mask.size() == std::ssize(picture.pixels)) glyph::fill_missing(picture, mask.values<std::uint8_t>());
    const double lead = shade == "either" ? glyph::lead_of_light_ink(picture) : 0;
    if (lead == 0) return frame(std::move(picture), shade, sample);

    // A doubtful training glyph is stored both ways, so that it is recalled whichever way its kin are read.
    if (call.training() && std::abs(lead) < glyph::doubt) frame(picture, lead > 0 ? "dark" : "light", sample.fork());
    frame(std::move(picture), lead > 0 ? "light" : "dark", sample);
  }

  void frame(Plane ink, std::string_view its_shade, const Sample& sample) const {
    glyph::extract_ink(ink, its_shade);
    const glyph::Moments moments = glyph::moments_of(ink);
    const std::array<Affine, channels> frames{by_moments(moments), by_box(glyph::box_of(ink, moments))};
    const int factor = std::max(static_cast<int>(frames[1].m[0]), 1);
    const Plane small = reduced(ink, factor);
    const Affine to_small = Affine{{1, 0, 1, 0, 1, 1}} * Affine::stretch(factor, factor, 1, 1);
    const auto key = sample.put<float>("key", {size, size, channels});
    for (int channel = 0; channel < channels; ++channel)
      resample(small, to_small * frames[channel], size, &key[channel]);
    sample.regrid(frames[0]);
    sample.remove("missing");
  }
};

}  // namespace

ENGRAM_TRANSFORM(FrameGlyph)
