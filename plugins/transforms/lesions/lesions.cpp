// Tissue is suspect where it is brighter than three estimates of what should be there: its mirror image, the memory's
// recall of the slice, and normal tissue at large. Asymmetry says that there is a lesion but misses the parts whose
// mirror image is bright too, so the outline comes from brightness alone:
//
//   map = (suspect tissue nearby) x (brightness, relative to the brightest tissue nearby)
#include "support/head.hpp"

#include <engram/sdk/opencv.hpp>
#include <engram/transform.hpp>

namespace head = engram::head;

namespace {

// In the framed head's pixels, which are about 2 mm.
constexpr int least_radius = 2;
constexpr double evidence_sigma = 5;
constexpr int peak_reach = 8;

// Keeps the spread of a very even slice from being zero, in units of normal tissue.
constexpr float least_spread = 0.02F;

cv::Mat positive(const cv::Mat& values) { return cv::max(values, 0.0); }

cv::Mat saturated(const cv::Mat& values) {
  cv::Mat_<float> result = values.clone();
  for (float& value : result) value = std::tanh(value);
  return result;
}

// 0 down to `from`, and 1 from `width` deeper.
cv::Mat beneath(const cv::Mat& depth, double from, double width) {
  return cv::min(positive((depth - from) / width), 1.0);
}

// Drops whatever is too thin to hold a disc: vessels, and the edges of folds that do not quite match.
cv::Mat blobs(const cv::Mat& values) { return head::morphed(values, cv::MORPH_OPEN, least_radius); }

}  // namespace

struct Lesions {
  static constexpr engram::About about{
      .name = "lesions",
      .summary = "Maps the blobs in a framed head that are brighter than its mirror image and recall"};
  double scalp = 0.13;

  void describe(engram::Schema& schema) {
    schema.option("scalp", scalp, "Depth of scalp and skull, as a share of the head's radius; 0 if they were removed")
        .between(0, 0.5);
    schema.input("novelty", "The framed head less the memory's recall of it");
    schema.pattern("map", "From 0 to 1: how much each position looks like a lesion");
  }

  void apply(engram::Sample sample, engram::Call /*call*/) const {
    const engram::Shape frame{head::side, head::side, 1};
    const engram::Array key = sample.key();
    const engram::Array novelty = sample.get("novelty");
    if (key.shape() != frame || key.type() != engram::Type::u8 || novelty.shape() != frame) {
      throw engram::Error("it needs the `frame-head` stage just before the memory");
    }
    cv::Mat slice;
    engram::mat_of(key).convertTo(slice, CV_32F, head::white / 255);
    const cv::Mat recall = slice - head::white * engram::mat_of(novelty);
    const cv::Mat mirror = head::morphed(head::gaussian(head::mirrored(slice), 0.7), cv::MORPH_DILATE, 1);
    const cv::Mat depth = head::depth_of(engram::mat_of(key));
    const double skull = scalp * head::radius;
    // The slice's own spread is the yardstick: the neck and the base of the skull vary far more than the brain does.
    const float spread = head::typical(cv::abs(slice - 1), depth) + least_spread;

    const cv::Mat expected = cv::max(cv::max(mirror, recall), 1.0);
    const cv::Mat suspect = positive((slice - expected) / spread).mul(beneath(depth, 1.6 * skull, 4));
    const cv::Mat evidence = head::gaussian(blobs(saturated(2 * suspect)), evidence_sigma);

    const cv::Mat bright = head::gaussian(positive((slice - 1) / spread).mul(beneath(depth, skull, 3)), 0.7);
    const cv::Mat peak = head::gaussian(head::morphed(blobs(bright), cv::MORPH_DILATE, peak_reach), 3);
    engram::put_mat(sample, "map", evidence.mul(saturated(bright / (1 + peak))));
  }
};

ENGRAM_TRANSFORM(Lesions)
