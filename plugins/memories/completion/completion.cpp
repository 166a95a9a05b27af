#include "damage.hpp"
#include "kriging.hpp"
#include "nudge.hpp"
#include "pixelation.hpp"
#include "recognition.hpp"
#include "support/gaps.hpp"
#include "wiener.hpp"

#include <opencv2/imgproc.hpp>

#include <numeric>

namespace engram::completion {
namespace {

// Maps keys to the 256 grey levels in which they are compared. Deeper images are stretched over the stored range.
struct GreyScale {
  double black = 0;
  double step = 1.0 / 255;

  static GreyScale of(const State& state) {
    if (!state.has("range")) return {};
    const auto range = state.get("range").values<double>();
    return {range[0], std::max(range[1] - range[0], 1e-6) / 255};
  }
  cv::Mat levels(const Array& image) const {
    cv::Mat converted;
    mat_of(image).convertTo(converted, CV_8U, 1 / (step * white_of(image.type())), -black / step);
    return converted;
  }
};

Gallery gallery_of(const State& state, const Array& patterns) {
  return {state.has("levels") ? state.get("levels") : patterns, state.get("distinct").values<std::int32_t>()};
}

std::vector<std::int32_t> distinct_rows(const Batch& all) {
  const Array patterns = all.keys();
  const auto ids = all.ids();
  const auto compare = [&](Index a, Index b) {
    return ids[a] != ids[b] ? ids[a] <=> ids[b]
                            : std::memcmp(patterns[a].data(), patterns[b].data(), patterns[a].bytes()) <=> 0;
  };
  std::vector<std::int32_t> rows(all.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, [&](Index a, Index b) { return compare(a, b) != 0 ? compare(a, b) < 0 : a < b; });
  rows.erase(std::ranges::unique(rows, [&](Index a, Index b) { return compare(a, b) == 0; }).begin(), rows.end());
  return rows;
}

// One key on its way to being completed.
struct Case {
  cv::Mat levels;
  cv::Mat damage;
  bool masked = false;  // the damage was given
  bool intact = true;
  std::optional<Match> match{};
};

// Recalls the stored image that a key was made from. If there is none, estimates the key's damaged pixels.
struct Completion {
  static constexpr About about{.name = "completion",
                               .summary = "Recalls a damaged stored image, or estimates what an unseen one lacks"};

  int examples = 1536;
  LatestSolver<Kriging> latest;

  void describe(Schema& schema) {
    schema
        .option("examples", examples, "The most stored images, and views of them, behind an estimate; fewer is faster")
        .between(1, 16384)
        .adjustable();
    schema.optional_input("missing", "The key's missing pixels; without it, damage is looked for");
    schema.pattern("recollection", "The completed key");
    schema.pattern("damage", "The pixels that were given as missing, or found to be damaged");
    schema.pattern("intact", "Whether the key's own pixels are to be kept outside the damage");
    schema.field("recalled", "True if the result is a stored image, false if it is an estimate");
    schema.field("match", "The stored image that was recalled");
  }

  static Plan plan(Batch /*first*/) { return {.keep = true}; }

  static void train(Batch all, StateWriter state) {
    const Array patterns = all.keys();
    if (patterns.channels() != 1 && patterns.channels() != 3)
      throw Error("keys must be grey or colour images, not features.");
    if (std::min(patterns.height(), patterns.width()) < 4)
      throw Error("images must be at least 4 pixels wide and high. Use the projection pipeline.");
    if (patterns.type() != Type::u8) {
      const auto [least, most] = std::ranges::minmax(patterns.values<float>());
      // Black is 0, unless the values lie in a narrow band far above it.
      const float black = std::min(least, std::max(0.0F, least - (most - least) / 2));
      std::ranges::copy(std::array{black, most}, state.put<double>("range", {2}).begin());
      const GreyScale scale = GreyScale::of(state);
      const Array levels(state.put("levels", Type::u8, patterns.shape()), Type::u8, patterns.shape());
      parallel_for(all.size(), [&](Index row) { scale.levels(patterns[row]).copyTo(mat_of(levels[row])); });
    }
    const std::vector<std::int32_t> rows = distinct_rows(all);
    std::ranges::copy(rows, state.put<std::int32_t>("distinct", {std::ssize(rows)}).begin());
    const Gallery gallery = gallery_of(state, patterns);
    learn_undamaged(gallery, state);
    learn_quality(gallery, state);
  }

  void prepare(State /*state*/) { latest.clear(); }

  void apply(Batch batch, State state, Outputs out) const {
    const Batch stored = state.patterns();
    const Gallery gallery = gallery_of(state, stored.keys());
    const GreyScale scale = GreyScale::of(state);
    const Shape mask_shape{gallery.size().height, gallery.size().width, 1};
    const Array recollections(out.put("recollection", stored.keys().type(), batch.keys().shape()), stored.keys().type(),
                              batch.keys().shape());
    const Array damages(out.values<std::uint8_t>("damage", mask_shape).data(), Type::u8,
                        mask_shape.times(batch.size()));

    std::vector<Case> cases(batch.size());
    parallel_for(batch.size(), [&](Index row) {
      Case& one = cases[row];
      one = {scale.levels(batch.keys()[row]), mat_of(damages[row]), !gap_of(batch, row).empty()};
      if (one.masked) {
        cv::threshold(mat_of(batch.get("missing")[row]), one.damage, 0, 255, cv::THRESH_BINARY);
        one.match = recognise(gallery, one.levels, one.damage);
      } else {
        repair(gallery, state, one);
      }
    });
    fill_given_gaps(gallery, batch, cases);

    const auto intact = out.values<bool>("intact");
    const auto recalled = out.values<bool>("recalled");
    const auto match = out.sources("match");
    const auto sources = stored.sources();
    parallel_for(batch.size(), [&](Index row) {
      const Case& one = cases[row];
      intact[row] = one.intact;
      recalled[row] = one.match.has_value();
      match[row] = one.match ? sources[one.match->row] : -1;
      draw(one, stored.keys(), scale, mat_of(recollections[row]));
    });
  }

  static void explain(State state, Store pictures) {
    const Gallery gallery = gallery_of(state, state.patterns().keys());
    const Shape grid = gallery.images.shape().item();
    const Index count = gallery.images.rows();
    const RowOf<float> shares = RowOf<float>::Constant(count, 1.0F / static_cast<float>(count));
    multiply(shares, gallery.images, View(pictures.put<float>("mean", grid.times(1)).data(), 1, grid.count()));
    const auto rows = gallery.sample(16);
    const auto shown = pictures.put<float>("stored", grid.times(std::ssize(rows)));
    for (Index i = 0; i < std::ssize(rows); ++i) gallery.images[rows[i]].copy_to(&shown[i * grid.count()]);
  }

  // In the stored patterns' own depth. Beside known pixels, a stored image takes on their exposure.
  static void draw(const Case& one, const Array& patterns, const GreyScale& scale, cv::Mat recollection) {
    const double white = white_of(patterns.type());
    if (!one.match) {
      one.levels.convertTo(recollection, recollection.depth(), scale.step * white, scale.black * white);
      return;
    }
    const double gain = one.masked ? one.match->gain : 1;
    const double offset = one.masked ? scale.step * one.match->offset + (1 - gain) * scale.black : 0;
    nudged(mat_of(patterns[one.match->row]), one.match->nudge)
        .convertTo(recollection, recollection.depth(), gain, offset * white);
  }

  // A key with no mask. Damage that was found differs from key to key, so it gets a smaller factorisation.
  void repair(const Gallery& gallery, const State& state, Case& one) const {
    if (is_pixelated(one.levels) && !is_pixelated(gallery.image(gallery.distinct[0]))) {
      one.levels = without_pixelation(one.levels);
      one.intact = false;
    }
    one.match = recognise(gallery, one.levels, one.damage);
    if (one.match) {
      one.match->damage.copyTo(one.damage);
      one.intact &= one.match->exact;
      return;
    }
    find_damage(gallery, state, one.levels).copyTo(one.damage);
    if (cv::countNonZero(one.damage) > 0) {
      one.match = recognise(gallery, one.levels, one.damage);
      if (!one.match) Kriging(gallery, one.damage, (examples + 1) / 2).fill({&one.levels, 1});
    } else if (const auto filtered = wiener_filtered(gallery, state, one.levels)) {
      filtered->convertTo(one.levels, CV_8U);
      one.intact = false;
    }
  }

  void fill_given_gaps(const Gallery& gallery, const Batch& batch, std::span<const Case> cases) const {
    for (Index first = 0, end = 0; first < batch.size(); first = end) {
      end = end_of_same_gap(batch, first);
      std::vector<cv::Mat> keys;
      for (const Case& one : cases.subspan(first, end - first)) {
        if (one.masked && !one.match) keys.push_back(one.levels);
      }
      const auto factorise = [&] { return std::make_shared<Kriging>(gallery, cases[first].damage, examples); };
      if (!keys.empty()) latest.get(gap_of(batch, first), factorise)->fill(keys);
    }
  }
};

}  // namespace
}  // namespace engram::completion

ENGRAM_MEMORY(engram::completion::Completion)
