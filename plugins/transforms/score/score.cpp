#include "tail.hpp"

#include "support/mats.hpp"
#include "support/shapes.hpp"

#include <engram/sdk/opencv.hpp>
#include <engram/transform.hpp>

#include <numeric>

using engram::Index;

namespace {

// Scores this small are rounding error, whatever the held-out images say.
constexpr double least_threshold = 1e-5;

double peak_of(const cv::Mat& map) {
  double peak = 0;
  cv::minMaxLoc(map, nullptr, &peak);
  return peak;
}

// Lists the connected parts of a mask, largest first.
void put_regions(const engram::Sample& sample, const cv::Mat& found) {
  const cv::Rect extent = cv::boundingRect(found);
  cv::Mat labels;
  cv::Mat_<int> statistics;
  cv::Mat centres;
  const int count =
      extent.empty() ? 0 : cv::connectedComponentsWithStats(found(extent), labels, statistics, centres) - 1;
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 1);
  std::ranges::sort(order, {}, [&](int region) { return std::pair(-statistics(region, cv::CC_STAT_AREA), region); });

  const auto boxes = sample.put<std::int32_t>("regions.box", {count, 4});
  const auto areas = sample.put<std::int32_t>("regions.area", {count});
  for (Index i = 0; i < count; ++i) {
    const int* region = statistics[order[i]];
    std::ranges::copy(std::array{region[cv::CC_STAT_LEFT] + extent.x, region[cv::CC_STAT_TOP] + extent.y,
                                 region[cv::CC_STAT_WIDTH], region[cv::CC_STAT_HEIGHT]},
                      boxes.subspan(4 * i).begin());
    areas[i] = region[cv::CC_STAT_AREA];
  }
}

}  // namespace

struct Score {
  static constexpr engram::About about{.name = "score",
                                       .summary = "Turns a novelty map into a score, a verdict and regions"};
  double smoothing = 0;
  double top_share = 0;
  double false_alarms = 0.02;
  std::optional<double> threshold;

  void describe(engram::Schema& schema) {
    schema.option("smoothing", smoothing, "Gaussian blur of the map, in grid positions").between(0, 100);
    schema.option("top_share", top_share, "The score is the RMS of this share of the map, highest first; 0 is its peak")
        .between(0, 1);
    schema.option("false_alarms", false_alarms, "Share of good images that the automatic threshold flags")
        .between(1e-6, 0.5)
        .adjustable();
    schema.option("threshold", threshold, "Score above which an image is anomalous; auto follows false_alarms")
        .at_least(0)
        .adjustable();
    schema.input("map", "Novelty at each position of the key's grid");
    schema.optional_input("missing", "Positions to leave out");
    schema.pattern("map", "The smoothed map at the image's size");
    schema.pattern("map_threshold", "The map's value at the outline of a region");
    schema.pattern("found", "Non-zero in the regions, at the image's size");
    schema.field("score", "Higher is stranger");
    schema.field("threshold", "The threshold in force");
    schema.field("anomalous", "Whether the score is above the threshold");
    schema.field("regions", "Box and area of each anomalous region, in the image's pixels");
  }

  // The scores are kept rather than the threshold, so that a trained model can be given another false-alarm rate.
  void learn(engram::Samples held_out, engram::Call state) const {
    const auto scores = state.put<double>("scores", {std::ssize(held_out)});
    std::vector<double> peaks(held_out.size());
    engram::parallel_for(std::ssize(held_out), [&](Index i) {
      const cv::Mat map = smoothed(held_out[i]);
      scores[i] = score_of(map);
      peaks[i] = peak_of(map);
    });
    std::ranges::sort(scores);
    const double total = std::reduce(scores.begin(), scores.end());
    state.put_value("peak_to_score", top_share > 0 && total > 0 ? std::reduce(peaks.begin(), peaks.end()) / total : 1);
    state.report().put_value("threshold", threshold_of(state));
  }

  void apply(engram::Sample sample, engram::Call state) const {
    const cv::Mat grid = smoothed(sample);
    const double score = score_of(grid);
    const double limit = threshold_of(state);
    sample.put_value("score", score);
    sample.put_value("threshold", limit);
    sample.put_value("anomalous", score > limit);
    if (state.held_out()) return;

    const engram::Array image = sample.image();
    cv::Mat map = engram::put_mat(sample, "map", engram::Type::f32, image.height(), image.width(), 1);
    cv::warpAffine(grid, map, cv::Matx23d(sample.to_source().m.data()), map.size(), cv::INTER_LINEAR,
                   cv::BORDER_REPLICATE);
    if (const engram::Array mask = sample.find("mask")) map.setTo(0, engram::mat_of(mask));

    // A good image has no region, and an anomalous one has at least its peak.
    const double outline = limit * state.get("peak_to_score").number();
    sample.put_value("map_threshold", outline);
    cv::Mat found = engram::put_mat(sample, "found", engram::Type::u8, map.rows, map.cols, 1);
    if (score > limit) cv::compare(map, std::min(outline, 0.99 * peak_of(map)), found, cv::CMP_GT);
    put_regions(sample, found);
  }

 private:
  double threshold_of(const engram::Call& state) const {
    if (threshold) return *threshold;
    const auto scores = state.get("scores").values<double>();
    return std::max(least_threshold, exceeded_at_rate({scores.begin(), scores.end()}, false_alarms));
  }

  cv::Mat smoothed(const engram::Sample& sample) const {
    cv::Mat map = engram::mat_of(sample.get("map")).clone();
    if (map.type() != CV_32FC1) throw engram::Error("`map` must hold one float for each position");
    if (const engram::Array missing = sample.find("missing")) {
      if (sample.has("image") && cv::countNonZero(engram::mat_of(missing)) == missing.size()) {
        throw engram::Error("the mask leaves nothing to inspect. It should be non-zero only in the region to ignore.");
      }
      map.setTo(0, engram::mat_of(missing));
    }
    return engram::support::gaussian(map, smoothing, cv::BORDER_REFLECT);
  }

  double score_of(const cv::Mat& map) const {
    if (top_share == 0) return peak_of(map);
    std::vector<float> values(map.ptr<float>(), map.ptr<float>() + map.total());
    const auto count = static_cast<Index>(std::ceil(top_share * static_cast<double>(values.size())));
    std::ranges::nth_element(values, values.begin() + count - 1, std::greater<>());
    values.resize(count);
    return cv::norm(values) / std::sqrt(count);
  }
};

ENGRAM_TRANSFORM(Score)
